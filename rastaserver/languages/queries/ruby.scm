(identifier) @read

; Scopes. Only blocks see the variables around them.
[(method) (singleton_method)] @scope.function @sealed
[(class) (module) (singleton_class)] @scope.class @sealed
(call block: (_) @scope.block)
(lambda) @scope.block
[(method name: (identifier) @method @outer) (singleton_method name: (identifier) @method @outer)]
[(singleton_method object: (_) @outer) (class superclass: (_) @outer) (singleton_class value: (_) @outer)]

; Parameters.
[(method_parameters (identifier) @parameter) (block_parameters (identifier) @parameter)
 (lambda_parameters (identifier) @parameter) (destructured_parameter (identifier) @parameter)]
[(optional_parameter name: (_) @parameter) (keyword_parameter name: (_) @parameter)
 (block_parameter name: (_) @parameter)]
[(method_parameters [(splat_parameter name: (_) @parameter) (hash_splat_parameter name: (_) @parameter)])
 (block_parameters [(splat_parameter name: (_) @parameter) (hash_splat_parameter name: (_) @parameter)])
 (lambda_parameters [(splat_parameter name: (_) @parameter) (hash_splat_parameter name: (_) @parameter)])
 (destructured_parameter (splat_parameter name: (_) @parameter))]

; Assignment.
(assignment left: (_) @target right: (_) @value)
(assignment left: (identifier) @write)
[(left_assignment_list (identifier) @write) (destructured_left_assignment (identifier) @write)
 (rest_assignment (identifier) @write) (exception_variable (identifier) @write)]
(operator_assignment left: (identifier) @update)
(for pattern: (_) @target.loop value: (_) @value)
(for pattern: (identifier) @write)

; Patterns.
[(in_clause pattern: (identifier) @write) (match_pattern pattern: (identifier) @write)
 (test_pattern pattern: (identifier) @write) (array_pattern (identifier) @write) (find_pattern (identifier) @write)
 (keyword_pattern value: (identifier) @write) (as_pattern (identifier) @write)
 (parenthesized_pattern (identifier) @write) (splat_parameter name: (_) @write)
 (hash_splat_parameter name: (_) @write)]

; Names that are no variables.
(call !receiver method: (identifier) @method.call)
(call receiver: (_) method: (identifier) @label)
[(alias (identifier) @label) (undef (identifier) @label) (setter (identifier) @label)]

; Code that reaches variables by name.
((identifier) @dynamic
  (#any-of? @dynamic "binding" "eval" "local_variables" "instance_eval" "class_eval" "module_eval"))
((constant) @dynamic.module (#any-of? @dynamic.module "ERB" "TOPLEVEL_BINDING"))

; Control flow.
(for body: (_) @body @branch) @loop
[(while) (until) (while_modifier) (until_modifier)] @loop @body @branch
((call method: (_) @_name block: (_ parameters: (_) @target.loop @value body: (_) @body) @loop)
  (#match? @_name "^(each.*|times|upto|downto|step|map|select|reject|sum|count|inject|reduce)$"))
[(then) (else) (elsif) (when) (rescue)] @branch
[(if_modifier body: (_) @branch) (unless_modifier body: (_) @branch)]

; The model's input.
(comment) @comment @skip
[(string) (heredoc_body) (regex) (subshell) (string_array) (symbol_array) (delimited_symbol)] @string
(binary operator: _ @spaced @choice)
(operator_assignment operator: _ @spaced @choice)
(assignment "=" @spaced)
(conditional ["?" ":"] @spaced)
"=>" @spaced
["break" "next" (true) (false)] @choice
(binary (integer) @choice)
(element_reference (integer) @choice)
(range (integer) @choice)
(assignment right: (integer) @choice)
(operator_assignment right: (integer) @choice)
