[(identifier) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @read

; Scopes. The body of a function or of a `catch` shares one with its parameters.
[(function_declaration) (generator_function_declaration) (function_expression) (generator_function)
 (arrow_function) (method_definition) (class_static_block)] @scope.function
[(class_declaration) (class)] @scope.class
[(for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope.block
(program (statement_block) @scope.block)
(statement_block (statement_block) @scope.block)
(if_statement consequence: (statement_block) @scope.block)
(else_clause (statement_block) @scope.block)
[(for_statement body: (statement_block) @scope.block) (for_in_statement body: (statement_block) @scope.block)
 (while_statement body: (statement_block) @scope.block) (do_statement body: (statement_block) @scope.block)
 (try_statement body: (statement_block) @scope.block) (finally_clause body: (statement_block) @scope.block)
 (switch_case body: (statement_block) @scope.block) (switch_default body: (statement_block) @scope.block)
 (labeled_statement body: (statement_block) @scope.block)]
(method_definition name: (computed_property_name) @outer)

; Declarations.
(function_declaration name: (_) @function @outer)
(generator_function_declaration name: (_) @function @outer)
(function_expression name: (_) @function)
(generator_function name: (_) @function)
(class_declaration name: (_) @class @outer)
(class name: (_) @class)
(formal_parameters (_) @parameter.targets)
(arrow_function parameter: (_) @parameter)
(catch_clause parameter: (_) @pattern.targets)
(lexical_declaration (variable_declarator name: (_) @declare.targets))
(using_declaration (variable_declarator name: (_) @declare @final))
(lexical_declaration kind: "const" (variable_declarator name: (_) @final.targets))
(lexical_declaration
  (variable_declarator name: (identifier) @function value: [(arrow_function) (function_expression)]))
(variable_declaration (variable_declarator name: (_) @declare.escaping.targets))
(variable_declarator name: (_) @write.targets @target value: (_) @value)
(for_statement initializer: (_ (variable_declarator name: (_) @target.loop value: (_) @value)))
(for_statement initializer: (assignment_expression left: (_) @target.loop right: (_) @value))
(for_in_statement left: (_) @write.targets @target.loop right: (_) @value)
(for_in_statement kind: ["let" "const" "using"] left: (_) @declare.targets)
(for_in_statement kind: ["const" "using"] left: (_) @final.targets)
(for_in_statement kind: "var" left: (_) @declare.escaping.targets)
[(import_clause (identifier) @import) (namespace_import (identifier) @import)]
[(import_specifier name: (identifier) @import !alias) (import_specifier alias: (_) @import)]

; Assignment.
(assignment_expression left: (_) @write.targets @target right: (_) @value)
(augmented_assignment_expression left: (identifier) @update)
(update_expression (identifier) @update)

; Names that are no variables, or are more than that.
(import_specifier name: (identifier) @label alias: (_))
(export_specifier alias: (identifier) @label)
(export_statement (export_clause (export_specifier name: (identifier) @label)) source: (_))
(member_expression property: (_) @label)
([(jsx_opening_element name: (identifier) @label) (jsx_closing_element name: (identifier) @label)
  (jsx_self_closing_element name: (identifier) @label)] (#match? @label "^[a-z]"))
[(shorthand_property_identifier) (shorthand_property_identifier_pattern) (export_specifier)] @uncertain
[(jsx_opening_element name: (_) @uncertain) (jsx_closing_element name: (_) @uncertain)]

; Code that reaches variables by name.
((identifier) @dynamic (#eq? @dynamic "eval"))
(with_statement) @dynamic

; Control flow.
(for_statement body: (_) @body @branch) @loop
(for_in_statement body: (_) @body @branch) @loop
[(while_statement) (do_statement)] @loop @body @branch
(if_statement consequence: (_) @branch)
(try_statement body: (_) @branch)
[(else_clause) (catch_clause) (switch_case) (switch_default)] @branch

; The model's input.
[(comment) (html_comment) (hash_bang_line)] @comment @skip
[(string) (template_string) (regex)] @string
[(jsx_element) (jsx_self_closing_element)] @markup
(binary_expression operator: _ @spaced @choice)
(augmented_assignment_expression operator: _ @spaced @choice)
(assignment_expression "=" @spaced @choice)
(variable_declarator "=" @spaced)
(ternary_expression ["?" ":"] @spaced)
["=>" "else"] @spaced
["++" "--" "break" "continue" (true) (false)] @choice
(binary_expression (number) @choice)
(subscript_expression (number) @choice)
(arguments (number) @choice)
(variable_declarator value: (number) @choice)
(assignment_expression right: (number) @choice)
(return_statement (number) @choice)
(call_expression function: (member_expression property: (_) @choice))
