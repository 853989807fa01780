; Types and packages share the variables' namespace, and the grammar can take an index for a type.
[(type_identifier) (package_identifier)] @mention
(import_spec path: (_) @mention.module)

; A capital decides whether other packages see the name.
((source_file [(function_declaration name: (_) @pinned) (_ (_ name: (identifier) @pinned))
  (var_declaration (var_spec_list (var_spec name: (_) @pinned)))]) (#match? @pinned "^[A-Z]"))
; Directives such as //export name a function.
((comment) @mention.module (#match? @mention.module "^//(export|go:)"))
