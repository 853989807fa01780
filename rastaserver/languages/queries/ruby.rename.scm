(keyword_parameter name: (_) @pinned)

; `f(size:)`, `in {size:}` and a named group use or bind a variable without an identifier.
[(pair key: (_) @mention !value) (keyword_pattern key: (_) @mention !value)]
((regex) @mention (#match? @mention "[(][?][<']"))
; `size -1` and `size [0]` are calls to the grammar, and arithmetic or indexing if `size` is a variable.
((call !receiver method: (identifier) @mention arguments: (_) @_arguments) (#match? @_arguments "^[-+*/%&<?:\\[]"))
; A here-document's text can lie beyond the end of its block.
(heredoc_body (interpolation) @mention.everywhere)
