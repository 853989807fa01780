; Names that are also keys, exports or tags.
[(shorthand_property_identifier) (shorthand_property_identifier_pattern) (export_specifier)] @pinned
(export_statement declaration: [(_ name: (_) @pinned) (_ (variable_declarator name: (_) @pinned))])
[(jsx_opening_element name: (_) @pinned) (jsx_self_closing_element name: (_) @pinned)]

; A default value does not see the variables of the body.
(formal_parameters [(assignment_pattern right: (_) @mention) (object_pattern (_ (_) (_) @mention))
  (array_pattern (assignment_pattern right: (_) @mention))])
; Outside strict mode, a function in a block is also a variable of the function around it.
([(if_statement (statement_block (function_declaration name: (_) @mention.everywhere)))
  (else_clause (statement_block (function_declaration name: (_) @mention.everywhere)))
  (for_statement (statement_block (function_declaration name: (_) @mention.everywhere)))
  (for_in_statement (statement_block (function_declaration name: (_) @mention.everywhere)))
  (while_statement (statement_block (function_declaration name: (_) @mention.everywhere)))
  (do_statement (statement_block (function_declaration name: (_) @mention.everywhere)))
  (try_statement (statement_block (function_declaration name: (_) @mention.everywhere)))
  (catch_clause (statement_block (function_declaration name: (_) @mention.everywhere)))
  (statement_block (statement_block (function_declaration name: (_) @mention.everywhere)))
  (program (statement_block (function_declaration name: (_) @mention.everywhere)))
  (switch_case (function_declaration name: (_) @mention.everywhere))])
; Markup and timers can hold code in a string, as in onclick="add()".
([(string) (template_string)] @mention.module (#match? @mention.module "\\w[(]"))

; A script's top-level variables are also members of the global object.
((identifier) @opens (#any-of? @opens "window" "globalThis" "global" "self"))

; Strings that are only shown, compared, or used to select an element.
((call_expression function: [(identifier) @_name (member_expression property: (_) @_name)] arguments: (_) @data)
  (#match? @_name "^(log|error|warn|alert|prompt|confirm|require|addEventListener|getElement.*|querySelector.*)$"))
((binary_expression operator: _ @_operator) @data (#match? @_operator "^[=!]=="))
[(throw_statement (new_expression arguments: (_) @data)) (pair key: (_) @data) (switch_case value: (_) @data)]

; Uses of a function that cannot show its `name`.
[(call_expression function: (identifier) @called) (new_expression constructor: (identifier) @called)]
((call_expression function: [(identifier) @_name (member_expression property: (_) @_name)]
  arguments: (arguments (identifier) @called))
  (#match? @_name "^(map|filter|reduce|forEach|sort|find|some|every|then|catch|addEventListener|setTimeout|setInterval)$"))
