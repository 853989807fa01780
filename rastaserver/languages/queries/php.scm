(variable_name (name) @read)

; Scopes. Only an arrow function sees the variables around it without naming them.
[(function_definition) (method_declaration) (anonymous_function) (property_hook)] @scope.function @sealed
(arrow_function) @scope.function
[(class_declaration) (trait_declaration) (interface_declaration) (enum_declaration)] @scope.class
(global_declaration (variable_name (name) @global))
(anonymous_function_use_clause [(variable_name (name) @nonlocal) (by_ref (variable_name (name) @nonlocal))])
[(function_definition name: (_) @read @method @outer) (method_declaration name: (_) @read @method @outer)]
(function_call_expression function: (name) @read @method.call)

; Parameters and assignment.
(formal_parameters (_ name: (_) @parameter.targets))
[(assignment_expression left: (_) @write.targets @target right: (_) @value)
 (reference_assignment_expression left: (_) @write.targets @target right: (_) @value)]
(augmented_assignment_expression left: (variable_name (name) @update))
(update_expression (variable_name (name) @update))
(for_statement initialize: (assignment_expression left: (variable_name (name) @target.loop) right: (_) @value))
(foreach_statement (_) @value . "as" . (_) @write.targets @target.loop)
(static_variable_declaration name: (_) @write.targets)
(catch_clause name: (_) @pattern.targets)
(unset_statement (variable_name (name) @delete))

; Names that are no variables.
(property_element name: (variable_name (name) @label))
(scoped_property_access_expression name: (variable_name (name) @label))

; Code that reaches variables by name. An included file shares the scope.
[(dynamic_variable_name) (include_expression) (include_once_expression) (require_expression)
 (require_once_expression)] @dynamic
((function_call_expression function: (_) @dynamic)
  (#match? @dynamic "^.?(compact|extract|get_defined_vars|eval|parse_str)$"))
((variable_name) @dynamic.module (#eq? @dynamic.module "$GLOBALS"))

; Control flow.
[(for_statement body: (_) @body @branch) (foreach_statement body: (_) @body @branch)] @loop
[(while_statement) (do_statement)] @loop @body @branch
(if_statement body: (_) @branch)
(try_statement body: (_) @branch)
[(else_if_clause) (else_clause) (catch_clause) (case_statement) (default_statement)] @branch
(if_statement body: (_) @arm alternative: (_)) @fork

; The model's input.
(comment) @comment @skip
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression) (text)] @string
[(text) (text_interpolation) (php_end_tag)] @markup
[(namespace_use_declaration) (text_interpolation) (text)] @skip
(binary_expression operator: _ @spaced @choice)
(augmented_assignment_expression operator: _ @spaced @choice)
(assignment_expression "=" @spaced @choice)
(conditional_expression ["?" ":"] @spaced)
["=>" "else" "as"] @spaced
["++" "--" "break" "continue" (boolean)] @choice
(binary_expression (integer) @choice)
(subscript_expression (integer) @choice)
(assignment_expression right: (integer) @choice)
(return_statement (integer) @choice)
