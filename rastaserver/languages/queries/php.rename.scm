; A promoted parameter is also a property, and code elsewhere may pass a method's by name.
(property_promotion_parameter name: (_) @pinned)
((method_declaration parameters: (formal_parameters (_ name: (_) @pinned))) @_method
  (#not-match? @_method "^(static +)?private"))

; Named arguments, also by the keys of an array that is spread.
(argument name: (_) @mention.everywhere)
