; Names whose spelling the program, or a tool that runs it, can see.
(interpolation expression: (_) @pinned "=")
(format_expression expression: (_) @pinned "=")
((string (string_start) @_prefix (interpolation) @pinned) (#match? @_prefix "[tT]"))
((attribute object: (identifier) @pinned attribute: (_) @_name)
  (#any-of? @_name "__name__" "__qualname__" "__code__"))
((decorated_definition (decorator) @_decorator definition: (function_definition name: (_) @pinned))
  (#not-match? @_decorator "^@(functools[.])?(cache|lru_cache|wraps|staticmethod|classmethod|property)([(]|\\s|$)"))
((parameters . (identifier) @pinned) (#any-of? @pinned "self" "cls"))
(parameters
  [(keyword_separator) (list_splat_pattern) (typed_parameter (list_splat_pattern))]
  [(identifier) @pinned (default_parameter name: (_) @pinned) (typed_default_parameter name: (_) @pinned)
   (typed_parameter . (identifier) @pinned)])

((call function: (identifier) @_name arguments: (_) @pinned) (#any-of? @_name "ic" "nameof"))
; pytest, Flask, Django and Pygame Zero look for these variables.
((module (expression_statement (assignment left: (identifier) @pinned)))
  (#any-of? @pinned "pytestmark" "app" "application" "urlpatterns" "WIDTH" "HEIGHT" "TITLE"))
((attribute attribute: (identifier) @intrusive) (#any-of? @intrusive "f_back" "_getframe"))
((attribute) @intrusive (#eq? @intrusive "inspect.stack"))

; Text that may use variables.
(type (string) @mention)
(type (_ (string) @mention))
((call function: (attribute attribute: (_) @_name) arguments: (argument_list . (string) @mention))
  (#any-of? @_name "query" "eval" "evaluate"))
((call arguments: (argument_list . (string (string_content) @mention))) (#match? @mention "\\w ?~ ?\\w"))
((call function: (_) @_name arguments: (_ [(string) @mention.module (keyword_argument (string) @mention.module)]))
  (#match? @_name "^(timeit[.].*|timeit|Timer|c?[pP]rofile[.]run)$"))
((string_content) @mention.module (#match? @mention.module ">>> |__main__[. ]"))
((expression_statement) @mention.module (#match? @mention.module "^__all__"))
; The grammar can take these for keywords where they are variables.
(print_statement "print" @mention)
(type_alias_statement "type" @mention)

; Strings that are only shown, compared or used as keys, and calls that only build a string or a collection.
((call function: (identifier) @_name arguments: (_) @data) (#any-of? @_name "print" "input" "ord" "len" "open"))
((call function: (attribute attribute: (_) @_name) arguments: (_) @data)
  (#any-of? @_name "write" "split" "strip" "lstrip" "rstrip" "count" "find" "rfind" "index" "startswith"
   "endswith" "title" "xlabel" "ylabel" "set_title" "set_xlabel" "set_ylabel" "info" "debug" "warning"
   "error" "warn" "read_csv" "to_csv" "savefig"))
(raise_statement (call arguments: (_) @data))
(assert_statement (_) (_) @data)
[(comparison_operator) (case_pattern)] @data
[(subscript subscript: (_) @data) (expression_statement . (string) @data .)]
((call function: (attribute attribute: (_) @_name) arguments: (argument_list . (string) @data)) (#eq? @_name "get"))
((pair key: (string) @data) (#match? @data "^.[\\w ]*.$"))
((keyword_argument name: (_) @_name value: (_) @data) (#any-of? @_name "label" "color" "sep" "end"))
((call function: [(identifier) @_name (attribute attribute: (_) @_name)] arguments: (_) @formatting)
  (#any-of? @_name "str" "list" "set" "format" "join" "replace"))

; A module object has the top-level variables as its members.
((dotted_name (identifier) @opens) (#eq? @opens "__main__"))
((identifier) @opens (#any-of? @opens "modules" "import_module" "__import__" "getmodule"))

(wildcard_import) @wildcard
(class_definition superclasses: (argument_list (_))) @inherits

; Functions and their callers.
(function_definition name: (_) @definition.name) @definition
(assignment left: (identifier) @definition.name right: (lambda) @definition)
[(list_splat_pattern (identifier) @positional) (dictionary_splat_pattern (identifier) @positional)]
(parameters
  [(identifier) @positional (default_parameter name: (_) @positional)
   (typed_default_parameter name: (_) @positional) (typed_parameter . (identifier) @positional)]
  (positional_separator))
(call function: (identifier) @callee arguments: (_) @arguments)
(decorator (identifier) @called)
((attribute object: (identifier) @called attribute: (_) @_name) (#match? @_name "^cache_(clear|info)$"))
(argument_list (keyword_argument name: (_) @keyword)) @arguments
(argument_list (dictionary_splat) @spread) @arguments
((call function: (_) @_name arguments: (argument_list . [(identifier) (lambda)] @callback) @arguments)
  (#match? @_name "^(map|filter|(\\w+[.])?(reduce|cmp_to_key|starmap|takewhile|dropwhile|filterfalse))$"))
((argument_list (keyword_argument name: (_) @_name value: [(identifier) (lambda)] @callback)) @arguments
  (#eq? @_name "key"))
