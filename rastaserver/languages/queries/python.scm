(identifier) @read

; Scopes, and the parts of them that are evaluated outside.
[(function_definition) (lambda)] @scope.function
(class_definition) @scope.class
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)]
  @scope.comprehension @loop @body
(function_definition name: (identifier) @function @outer)
(class_definition name: (identifier) @class @outer)
(function_definition return_type: (_) @signature)
(class_definition superclasses: (_) @signature)
(default_parameter value: (_) @outer)
(typed_default_parameter value: (_) @outer)
(typed_default_parameter type: (_) @signature)
(typed_parameter type: (_) @signature)
(list_comprehension body: (_) . (comment)* . (for_in_clause right: (_) @outer))
(set_comprehension body: (_) . (comment)* . (for_in_clause right: (_) @outer))
(dictionary_comprehension body: (_) . (comment)* . (for_in_clause right: (_) @outer))
(generator_expression body: (_) . (comment)* . (for_in_clause right: (_) @outer))
(global_statement (identifier) @global)
(nonlocal_statement (identifier) @nonlocal)

; Type parameters have a scope of their own, around the function, class or alias.
(function_definition type_parameters: (_) @signature) @scope.generic
(class_definition type_parameters: (_) @signature) @scope.generic
(type_alias_statement left: (type (generic_type (identifier) @class @outer))) @scope.generic
(function_definition type_parameters: (_ (type [(identifier) @class (splat_type (identifier) @class)
  (constrained_type . (type (identifier) @class))])))
(class_definition type_parameters: (_ (type [(identifier) @class (splat_type (identifier) @class)
  (constrained_type . (type (identifier) @class))])))
(type_alias_statement left: (type (generic_type (type_parameter (type [(identifier) @class
  (splat_type (identifier) @class) (constrained_type . (type (identifier) @class))])))))

; Parameters.
(parameters (identifier) @parameter)
(lambda_parameters (identifier) @parameter)
(default_parameter name: (identifier) @parameter)
(typed_default_parameter name: (identifier) @parameter)
(typed_parameter . (identifier) @parameter)
(parameters (list_splat_pattern (identifier) @parameter))
(parameters (dictionary_splat_pattern (identifier) @parameter))
(lambda_parameters (list_splat_pattern (identifier) @parameter))
(lambda_parameters (dictionary_splat_pattern (identifier) @parameter))
(typed_parameter (list_splat_pattern (identifier) @parameter))
(typed_parameter (dictionary_splat_pattern (identifier) @parameter))

; Assignment.
(assignment left: (_) @target right: (_) @value)
(assignment left: (identifier) @write right: (_))
(assignment left: (identifier) @declare !right)
(augmented_assignment left: (identifier) @update)
(named_expression name: (identifier) @write.escaping @target value: (_) @value)
(pattern_list (identifier) @write)
(tuple_pattern (identifier) @write)
(list_pattern (identifier) @write)
(list_splat_pattern (identifier) @write)
(for_statement left: (_) @target.loop right: (_) @value)
(for_in_clause left: (_) @target.loop right: (_) @value)
(for_statement left: (identifier) @write)
(for_in_clause left: (identifier) @write)
(as_pattern_target (_) @pattern.targets)
(except_clause (as_pattern alias: (_) @temporary))
(delete_statement (_) @delete.targets)
(type_alias_statement left: (type (identifier) @class))

; Patterns of `match`.
(case_pattern (dotted_name . (identifier) @pattern .))
(union_pattern (dotted_name . (identifier) @pattern .))
(keyword_pattern (dotted_name . (identifier) @pattern .))
(splat_pattern (identifier) @pattern)
(as_pattern (case_pattern) (identifier) @pattern)
(keyword_pattern . (identifier) @label)

; Imports.
(import_statement name: (dotted_name . (identifier) @import))
(import_from_statement name: (dotted_name (identifier) @import))
(aliased_import alias: (identifier) @import)
(aliased_import name: (dotted_name (identifier) @label))
(import_from_statement module_name: (dotted_name (identifier) @label))
(relative_import (dotted_name (identifier) @label))
(future_import_statement (dotted_name (identifier) @label))
(dotted_name (identifier) (identifier) @label)

; Names that are no variables.
(attribute attribute: (identifier) @label)
(keyword_argument name: (identifier) @label)
(member_type (identifier) @label)

; Code that reaches variables by name.
((call function: (identifier) @dynamic) (#any-of? @dynamic "eval" "exec" "locals"))
((call function: (identifier) @dynamic.module) (#eq? @dynamic.module "globals"))
((argument_list (identifier) @dynamic) (#any-of? @dynamic "eval" "exec"))
((assignment right: (identifier) @dynamic) (#any-of? @dynamic "eval" "exec" "locals" "globals"))
((attribute attribute: (identifier) @dynamic) (#any-of? @dynamic "f_locals" "f_globals" "f_code" "__globals__"))
((attribute) @dynamic (#eq? @dynamic "inspect.stack"))
((subscript subscript: (identifier) @dynamic.module) (#eq? @dynamic.module "__name__"))
(exec_statement) @dynamic
((call function: (identifier) @_name arguments: (argument_list . ")")) @dynamic (#any-of? @_name "vars" "dir"))

; Control flow.
(for_statement body: (_) @body) @loop
(while_statement) @loop @body
[(if_statement consequence: (_) @branch) (for_statement body: (_) @branch) (while_statement body: (_) @branch)]
(try_statement body: (_) @branch)
[(elif_clause) (else_clause) (except_clause) (case_clause)] @branch
(if_statement consequence: (_) @arm alternative: (_)) @fork
(if_statement alternative: (elif_clause consequence: (_) @arm)) @fork
(match_statement body: (block (case_clause consequence: (_) @arm))) @fork

; The model's input.
(comment) @comment @skip
(string) @string
(line_continuation) @skip
(expression_statement . (string (string_start) . (string_content) . (string_end)) .) @skip
(binary_operator operator: _ @spaced @choice)
(boolean_operator operator: _ @spaced @choice)
(comparison_operator operators: _ @spaced @choice)
(augmented_assignment operator: _ @spaced @choice)
(assignment "=" @spaced)
(expression_statement
  (assignment left: [(identifier) (subscript) (attribute)] !type "=" @choice right: (expression)))
["break" "continue" (true) (false)] @choice
(binary_operator (integer) @choice)
(comparison_operator (integer) @choice)
(subscript (integer) @choice)
(slice (integer) @choice)
(argument_list (integer) @choice)
(assignment right: (integer) @choice)
(augmented_assignment right: (integer) @choice)
(return_statement (integer) @choice)
(call function: (identifier) @choice)
(call function: (attribute attribute: (identifier) @choice))
