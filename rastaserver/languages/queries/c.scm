(identifier) @read

; Scopes. The parameters of a prototype have one of their own.
(function_definition) @scope.function
[(compound_statement) (for_statement)] @scope.block
(function_declarator declarator: (parenthesized_declarator) parameters: (_) @scope.block)
(declaration declarator: [(function_declarator parameters: (_) @scope.block)
  (pointer_declarator (function_declarator parameters: (_) @scope.block))
  (pointer_declarator (pointer_declarator (function_declarator parameters: (_) @scope.block)))])
(function_declarator declarator: [(type_identifier) (field_identifier)] parameters: (_) @scope.block)
(abstract_function_declarator parameters: (_) @scope.block)

; Declarations.
(function_definition declarator: [(function_declarator declarator: (identifier) @function @outer @hoisted)
  (pointer_declarator (function_declarator declarator: (identifier) @function @outer @hoisted))
  (pointer_declarator (pointer_declarator (function_declarator declarator: (identifier) @function @outer @hoisted)))])
(parameter_declaration declarator: (_) @parameter.targets)
(declaration declarator: (_) @declare.targets)
(init_declarator declarator: (_) @write.targets @target value: (_) @value)
(declaration declarator: (array_declarator) @write.targets)
(declaration type: [(struct_specifier) (type_identifier)] declarator: (identifier) @write)
(translation_unit (declaration declarator: (_) @write.targets))
(declaration (type_qualifier "const") declarator: (_) @final.targets)
(parameter_declaration (type_qualifier "const") declarator: (_) @final.targets)
[(preproc_if (declaration declarator: (_) @conditional.targets))
 (preproc_ifdef (declaration declarator: (_) @conditional.targets))
 (preproc_elif (declaration declarator: (_) @conditional.targets))
 (preproc_elifdef (declaration declarator: (_) @conditional.targets))
 (preproc_else (declaration declarator: (_) @conditional.targets))]
(enumerator name: (_) @class)
(for_statement initializer: (declaration (init_declarator declarator: (_) @target.loop value: (_) @value)))
(for_statement initializer: (assignment_expression left: (_) @target.loop right: (_) @value))

; Assignment. Whatever is given a variable's address may set it.
(assignment_expression left: (identifier) @write @target operator: "=" right: (_) @value)
(assignment_expression left: (identifier) @update
  operator: ["+=" "-=" "*=" "/=" "%=" "&=" "|=" "^=" "<<=" ">>="])
(update_expression (identifier) @update)
(pointer_expression operator: "&" argument: (identifier) @update)

; Names that are no variables.
[(preproc_def name: (_) @label) (preproc_function_def name: (_) @label) (preproc_ifdef name: (_) @label)]
[(preproc_params (identifier) @label) (preproc_defined (identifier) @label)]
(case_statement value: (_) @uncertain)

; A macro from the program's own header may use any variable.
((call_expression function: (identifier) @dynamic.if) (#match? @dynamic.if "^[A-Z][A-Z0-9_]+$"))
(expression_statement (identifier) @dynamic.if)
(preproc_include path: (string_literal)) @dynamic.when
(compound_statement (preproc_include) @dynamic)

; Control flow.
(for_statement body: (_) @body @branch) @loop
[(while_statement) (do_statement)] @loop @body @branch
(if_statement consequence: (_) @branch)
[(else_clause) (case_statement)] @branch

; The model's input.
(comment) @comment @skip
[(string_literal) (char_literal)] @string
(preproc_include) @skip
(binary_expression operator: _ @spaced @choice)
(assignment_expression operator: _ @spaced @choice)
(init_declarator "=" @spaced)
(conditional_expression ["?" ":"] @spaced)
"else" @spaced
["++" "--" "break" "continue" (true) (false)] @choice
(binary_expression (number_literal) @choice)
(subscript_expression (number_literal) @choice)
(init_declarator value: (number_literal) @choice)
(assignment_expression right: (number_literal) @choice)
