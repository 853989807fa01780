; Names that frameworks, or other files, may rely on.
(formal_parameter (modifiers [(annotation) (marker_annotation)] @_annotation) name: (_) @pinned
  (#not-match? @_annotation "Null|Nonnull|SuppressWarnings"))
(interface_body (method_declaration name: (_) @pinned))
((variable_declarator name: (_) @pinned) (#any-of? @pinned "serialVersionUID" "serialPersistentFields"))

; Classes that may inherit members which this file does not show. The exceptions have no fields.
(class_declaration superclass: (_)) @inherits
((_ [(super_interfaces (type_list (_) @_type)) (extends_interfaces (type_list (_) @_type))]) @inherits
  (#not-match? @_type "^(Runnable|Callable|Comparable|Comparator|ActionListener|AutoCloseable|Cloneable)(<|$)"))
((object_creation_expression type: (_) @_type (class_body) @inherits)
  (#not-match? @_type "^(Object|Runnable|Callable|Comparator|ActionListener)(<|$)"))

; A static import may supply a field that a pattern's variable hides.
(import_declaration "static") @wildcard

; The parameters of a record's canonical constructor must have its components' names.
((record_declaration
  parameters: (formal_parameters [(formal_parameter name: (_) @_component) (_ (variable_declarator name: (_) @_component))])
  body: (class_body (constructor_declaration parameters: (formal_parameters
    [(formal_parameter name: (_) @pinned) (_ (variable_declarator name: (_) @pinned))]))))
  (#eq? @pinned @_component))

; Another file reaches a static member through one of these.
(program [(class_declaration name: (_) @type.name) (enum_declaration name: (_) @type.name)
  (interface_declaration name: (_) @type.name) (record_declaration name: (_) @type.name)])
