(identifier) @read

; Scopes.
[(method_declaration) (constructor_declaration) (compact_constructor_declaration) (static_initializer)
 (lambda_expression)] @scope.function
[(class_declaration) (interface_declaration) (enum_declaration) (record_declaration)
 (annotation_type_declaration)] @scope.class
(object_creation_expression (class_body) @scope.class)
(enum_constant body: (class_body) @scope.class)
[(block) (switch_block) (switch_rule) (for_statement) (enhanced_for_statement) (catch_clause)] @scope.block
(enhanced_for_statement value: (_) @outer)
(try_with_resources_statement) @scope.block
(try_with_resources_statement [(catch_clause) (finally_clause)] @outer)
(method_declaration (modifiers "static")) @static
(static_initializer) @static
(explicit_constructor_invocation) @scope.block @static
; Until a late `super(...)` or `this(...)`, which java.py rewrites, there is no instance.
((constructor_body (expression_statement (method_invocation name: (_) @_name))) @scope.block @static
  (#any-of? @_name "$uper" "$his"))
(field_declaration declarator: (variable_declarator value: (_) @scope.initializer @initializer))
(field_declaration (modifiers "static") declarator: (variable_declarator value: (_) @static))
[(constructor_declaration) (compact_constructor_declaration) (static_initializer)] @initializer
(class_body (block) @initializer)
; A pattern's variable ends with a plain `if`. Elsewhere it may outlive its statement, so the block keeps it.
(if_statement
  condition: (parenthesized_expression
    [(instanceof_expression name: (_)) (binary_expression left: (instanceof_expression name: (_)) operator: "&&")])
  !alternative) @scope.block

; Declarations.
(local_variable_declaration
  (modifiers)? @modifiers
  type: (_) @type
  declarator: (variable_declarator name: (identifier) @declare dimensions: (_)? @dimensions))
(field_declaration
  (modifiers)? @modifiers
  type: (_) @type
  declarator: (variable_declarator name: (identifier) @field dimensions: (_)? @dimensions))
; In a compact source file, a top-level variable is a field of the implicit class.
(program (local_variable_declaration declarator: (variable_declarator name: (identifier) @field.if)))
((program (method_declaration name: (_) @field.when)) (#eq? @field.when "main"))
(constant_declaration declarator: (variable_declarator name: (identifier) @field))
(enum_constant name: (identifier) @field)
(record_declaration parameters: (formal_parameters (formal_parameter name: (identifier) @field)))
(record_declaration parameters: (formal_parameters (spread_parameter (variable_declarator name: (_) @field))))
(variable_declarator name: (identifier) @write @target value: (_) @value)
(for_statement init: (local_variable_declaration (variable_declarator name: (_) @target.loop value: (_) @value)))
(enhanced_for_statement
  (modifiers)? @modifiers
  type: (_) @type
  name: (identifier) @declare @write @target.loop
  dimensions: (_)? @dimensions
  value: (_) @value)
(formal_parameter (modifiers)? @modifiers type: (_) @type name: (identifier) @parameter dimensions: (_)? @dimensions)
(spread_parameter (variable_declarator name: (identifier) @parameter))
(catch_formal_parameter name: (identifier) @declare @write)
(lambda_expression parameters: (identifier) @parameter)
(inferred_parameters (identifier) @parameter)
(resource name: (identifier) @declare @write)
(instanceof_expression name: (identifier) @pattern)
(type_pattern (identifier) @pattern)
(record_pattern_component (identifier) @pattern)
(method_declaration (modifiers)? @modifiers type: (_) @type name: (identifier) @method @outer)
(method_invocation object: (this) name: (identifier) @method.call)
(method_invocation !object name: (identifier) @method.call)

; Assignment.
(assignment_expression left: (identifier) @write @target operator: "=" right: (_) @value)
(assignment_expression left: (identifier) @update
  operator: ["+=" "-=" "*=" "/=" "%=" "&=" "|=" "^=" "<<=" ">>=" ">>>="])
(update_expression (identifier) @update)
(field_access object: (this) field: (identifier) @member)

; Names that are no variables.
(field_access field: (identifier) @label)
(method_invocation name: (identifier) @label)
(method_reference "::" (identifier) @label)
(scoped_identifier (identifier) @label)
(package_declaration (identifier) @label)
(import_declaration (identifier) @label)
(class_declaration name: (identifier) @label)
(interface_declaration name: (identifier) @label)
(enum_declaration name: (identifier) @label)
(record_declaration name: (identifier) @label)
(annotation_type_declaration name: (identifier) @label)
(annotation_type_element_declaration name: (identifier) @label)
(constructor_declaration name: (identifier) @label)
(compact_constructor_declaration name: (identifier) @label)
(record_pattern (identifier) @label)
(annotation name: (identifier) @label)
(marker_annotation name: (identifier) @label)
(element_value_pair key: (identifier) @label)
(labeled_statement (identifier) @label)
(break_statement (identifier) @label)
(continue_statement (identifier) @label)

; A case label may be a constant of the enum that is switched on.
(switch_label (identifier) @uncertain)

; An int cannot stand for a long that is boxed, or whose type is inferred.
[(argument_list) (return_statement) (lambda_expression) (array_initializer)] @exact.if
(assignment_expression operator: "=" right: (_) @exact.if)
((type_identifier) @exact.when (#eq? @exact.when "Long"))
(local_variable_declaration type: (type_identifier)) @exact
(cast_expression type: (type_identifier)) @exact

; Control flow.
(for_statement body: (_) @body @branch) @loop
(enhanced_for_statement body: (_) @body @branch) @loop
[(while_statement) (do_statement)] @loop @body @branch
(if_statement consequence: (_) @branch)
(if_statement alternative: (_) @branch)
(for_statement update: (_) @branch)
(binary_expression operator: ["&&" "||"] right: (_) @branch)
(ternary_expression consequence: (_) @branch)
(ternary_expression alternative: (_) @branch)
(try_statement body: (_) @branch)
(try_with_resources_statement body: (_) @branch)
[(catch_clause) (switch_block_statement_group) (switch_rule) (labeled_statement)] @branch

; The model's input.
[(line_comment) (block_comment)] @comment @skip
[(string_literal) (character_literal)] @string
[(import_declaration) (package_declaration)] @skip
(binary_expression operator: _ @spaced @choice)
(assignment_expression operator: _ @spaced @choice)
(variable_declarator "=" @spaced)
(ternary_expression ["?" ":"] @spaced)
(enhanced_for_statement ":" @spaced)
["->" "else"] @spaced
["++" "--" "break" "continue" (true) (false)] @choice
(binary_expression (decimal_integer_literal) @choice)
(array_access (decimal_integer_literal) @choice)
(argument_list (decimal_integer_literal) @choice)
(variable_declarator value: (decimal_integer_literal) @choice)
(assignment_expression right: (decimal_integer_literal) @choice)
(return_statement (decimal_integer_literal) @choice)
(method_invocation name: (identifier) @choice)
