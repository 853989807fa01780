; Macros are expanded anywhere, and `extern` names something from elsewhere.
[(preproc_def) (preproc_function_def) (preproc_call)] @mention.everywhere
(declaration (storage_class_specifier "extern") declarator: (_) @mention.everywhere)
(preproc_if condition: (_) @mention.everywhere)

; Types share the variables' namespace, and the grammar can take one for the other, as in `(a) * b`.
(type_identifier) @mention
(gnu_asm_expression) @mention
; Old-style parameters.
(parameter_list (identifier) @mention)
