(identifier) @read

; Scopes. A function's body shares one with its parameters.
[(function_declaration) (method_declaration) (func_literal)] @scope.function
[(if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (function_type)
 (method_elem) (expression_case) (type_case) (communication_case) (default_case)] @scope.block
[(if_statement (block) @scope.block) (for_statement (block) @scope.block)
 (statement_list (block) @scope.block) (labeled_statement (block) @scope.block)]

; Declarations. A local variable is in scope only after its value.
(function_declaration name: (_) @function @outer @hoisted)
[(parameter_declaration name: (_) @parameter) (variadic_parameter_declaration name: (_) @parameter)]
(type_parameter_declaration name: (_) @class)
[(var_spec name: (identifier) @declare @write @late) (const_spec name: (identifier) @declare @write @late)]
[(var_spec name: (identifier) @target) (const_spec name: (identifier) @target @final)] @value
(source_file [(var_declaration [(var_spec name: (_) @hoisted) (var_spec_list (var_spec name: (_) @hoisted))])
  (const_declaration (const_spec name: (identifier) @hoisted))])
(short_var_declaration left: (expression_list (identifier) @declare @write @late))
(short_var_declaration left: (_) @target right: (_) @value)
(range_clause left: (expression_list (identifier) @write))
(range_clause left: (expression_list (identifier) @declare @late) ":=")
(range_clause left: (_) @target.loop right: (_) @value)
(for_clause initializer: (_ left: (expression_list (identifier) @target.loop) right: (_) @value))
(receive_statement left: (expression_list (identifier) @write))
(receive_statement left: (expression_list (identifier) @declare @late) ":=")
(receive_statement left: (_) @target right: (_) @value)
(type_switch_statement alias: (expression_list (identifier) @pattern @late @target) value: (_) @value)

; Assignment.
(assignment_statement left: (expression_list (identifier) @write) operator: "=")
(assignment_statement left: (_) @target operator: "=" right: (_) @value)
(assignment_statement left: (expression_list (identifier) @update)
  operator: ["+=" "-=" "*=" "/=" "%=" "&=" "|=" "^=" "&^=" "<<=" ">>="])
[(inc_statement (identifier) @update) (dec_statement (identifier) @update)]

; A key may be a field's name.
(keyed_element key: (literal_element (identifier) @uncertain))

; Control flow.
(for_statement body: (_) @body @branch) @loop
(if_statement consequence: (_) @branch)
(if_statement alternative: (_) @branch)
[(expression_case) (type_case) (communication_case) (default_case)] @branch

; The model's input.
(comment) @comment @skip
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(package_clause) (import_declaration)] @skip
(binary_expression operator: _ @spaced @choice)
(assignment_statement operator: _ @spaced @choice)
[":=" "=" "else"] @spaced
["++" "--" "break" "continue" (true) (false)] @choice
(binary_expression (int_literal) @choice)
(index_expression (int_literal) @choice)
(argument_list (int_literal) @choice)
(expression_list (int_literal) @choice)
