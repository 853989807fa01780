(identifier) @read

; Scopes. Default values of parameters are evaluated inside the function.
(function_definition) @scope.function
((call function: (identifier) @_name arguments: (arguments (argument value: (braced_expression) @scope.function)))
  (#any-of? @_name "local" "test_that"))
(parameter name: (identifier) @parameter)

; Assignment.
(binary_operator lhs: (identifier) @write @target operator: ["<-" "="] rhs: (_) @value)
(binary_operator lhs: (_) @value operator: "->" rhs: (identifier) @write @target)
(binary_operator lhs: (identifier) @write.super @target operator: "<<-" rhs: (_) @value)
(binary_operator lhs: (_) @value operator: "->>" rhs: (identifier) @write.super @target)
(binary_operator lhs: [(subset) (subset2) (extract_operator) (call)] @outer.targets operator: "<<-")
(binary_operator operator: "->>" rhs: [(subset) (subset2) (extract_operator) (call)] @outer.targets)
; The grammar groups `a = b <- 1` as `(a = b) <- 1`.
(binary_operator lhs: (binary_operator operator: "=" rhs: (identifier) @write @target) operator: "<-" rhs: (_) @value)
(binary_operator lhs: (binary_operator operator: "=" rhs: (identifier) @write.super) operator: "<<-")
(binary_operator lhs: (identifier) @function operator: ["<-" "="] rhs: (function_definition))
(for_statement variable: (identifier) @write @target.loop sequence: (_) @value)

; A call skips values that are not functions, so a variable may share a function's name.
(call function: (identifier) @call)

; Names that are no variables.
(argument name: (identifier) @label)
(extract_operator rhs: (identifier) @label)
(namespace_operator (identifier) @label)
(binary_operator lhs: (call function: (identifier) @label) operator: ["<-" "=" "<<-"])

; Data masking: a name in these places may be a column.
(binary_operator operator: ["~" ":="]) @uncertain
(unary_operator operator: "~") @uncertain
(binary_operator operator: "|>" rhs: (call arguments: (_) @uncertain))
((binary_operator operator: _ @_pipe rhs: (_) @uncertain) (#any-of? @_pipe "%>%" "%<>%" "%$%" "%T>%" "%do%" "%dopar%"))
((call
   function: [(identifier) @_name (namespace_operator rhs: (identifier) @_name)]
   arguments: (_) @uncertain)
  (#match? @_name "^(aes|vars|quote|bquote|substitute|expression|alist|expr|exprs|quo|quos|library|require|data|curve|tibble|tribble|data_frame|join_by|qplot|across|rm|missing)$"))
((call
   function: [(identifier) @_name (namespace_operator rhs: (identifier) @_name)]
   arguments: (arguments (comma) (argument) @uncertain))
  (#match? @_name "^(with|within|subset|transform|filter|select|mutate|transmute|summari[sz]e|reframe|arrange|group_by|ungroup|rowwise|count|add_count|tally|distinct|rename|relocate|pull|slice|top_n|gather|spread|pivot|separate|unite|nest|unnest|drop_na|fill|complete|expand|hoist|setkey|setorder|ddply)(_|_(at|if|all|with|wider|longer|head|tail|min|max|sample|rows|by|auto|legacy|grid|each)(_[a-z]+)?)?$"))
((call function: (_) @_callee arguments: (arguments (argument name: (identifier) @_name)) @uncertain)
  (#any-of? @_name "data" ".data") (#not-match? @_callee "^(list|c|structure)$"))
((call arguments: (arguments (argument value: (binary_operator operator: "~")) (argument name: (_)) @uncertain)))
((subset arguments: (arguments (argument name: (identifier) @_name)) @uncertain) (#any-of? @_name "by" "keyby" "on"))
; With data.table in use, any index may name a column.
(subset arguments: (_) @uncertain.if)
((identifier) @uncertain.when (#any-of? @uncertain.when "data.table" "as.data.table" "setDT" "fread"))

; Code that reaches variables by name.
((call function: [(identifier) @_name (namespace_operator rhs: (identifier) @_name)]) @dynamic
  (#any-of? @_name "eval" "evalq" "eval_tidy" "eval_bare" "get" "get0" "mget" "assign" "exists" "delayedAssign"
   "ls" "ls.str" "objects" "attach" "source" "sys.source" "load" "save.image" "list2env" "makeActiveBinding"
   "lockBinding" "environment" "sys.frame" "parent.env" "current_env" "sys.frames"))
((identifier) @dynamic.module (#any-of? @dynamic.module ".GlobalEnv" "globalenv" "global_env" "topenv"
  "as.environment" "pos.to.env" "knit_global"))
((argument value: (identifier) @dynamic) (#any-of? @dynamic "get" "get0" "mget" "eval" "as.name" "as.symbol"))
; A name that is computed need not be spelled anywhere.
((call
   function: [(identifier) @_name (namespace_operator rhs: (identifier) @_name)]
   arguments: (arguments "(" . (argument value: (call function: (identifier) @_builder)))) @dynamic
  (#any-of? @_name "as.formula" "formula" "reformulate" "as.name" "as.symbol" "sym" "do.call" "match.fun")
  (#any-of? @_builder "paste" "paste0" "sprintf" "glue" "str_c"))
; These treat all names alike, reach another function's variables, or spell out the one name that they reach.
((call function: (_) @_name arguments: (arguments (argument value: (call) @dynamic.harmless)))
  (#eq? @_name "rm") (#match? @dynamic.harmless "^ls[(](all[.a-z]* *= *T[RUE]*)?[)]$"))
((call function: (identifier) @_name arguments: (arguments (argument value: (call) @_where))) @dynamic.harmless
  (#any-of? @_name "eval" "eval_bare") (#any-of? @_where "parent.frame()" "caller_env()"))
((call function: (identifier) @_name arguments: (arguments "(" . (argument value: (call function: (_) @_quote))))
  @dynamic.harmless (#eq? @_name "eval_tidy") (#eq? @_quote "enquo"))
((call function: (identifier) @_name arguments: (arguments "(" . (argument !name value: (string)))) @dynamic.harmless
  (#any-of? @_name "get" "get0" "assign" "exists"))
((call function: (identifier) @_name arguments: (arguments (argument))) @dynamic.harmless
  (#eq? @_name "environment"))
; By rlang's convention, an environment under these names only says which call an error is about.
([(argument name: (_) @_name value: (call) @dynamic.harmless)
  (parameter name: (_) @_name default: (call) @dynamic.harmless)
  (binary_operator lhs: (identifier) @_name rhs: (call) @dynamic.harmless)]
  (#match? @_name "^[.]?(error_)?call$") (#eq? @dynamic.harmless "current_env()"))

; Control flow.
(for_statement body: (_) @body @branch) @loop
[(while_statement) (repeat_statement)] @loop @body @branch
(if_statement consequence: (_) @branch)
(if_statement alternative: (_) @branch)
(if_statement consequence: (_) @arm alternative: (_)) @fork
(binary_operator operator: ["&&" "||"] rhs: (_) @branch)
(argument value: [(braced_expression) (binary_operator operator: ["<-" "->"])] @branch)

; The model's input.
(comment) @comment @skip
(string) @string
(binary_operator
  operator: ["<" "<=" ">" ">=" "==" "!=" "+" "-" "*" "/" "&" "&&" "|" "||" "special"] @spaced @choice)
(binary_operator operator: ["<-" "<<-" "->" "->>" "=" ":=" "~" "|>"] @spaced)
(argument "=" @spaced)
(parameter "=" @spaced)
"else" @spaced
[(true) (false) (break) (next)] @choice
(binary_operator (float) @choice)
(subset arguments: (arguments (argument value: (float) @choice)))
(call function: (identifier) @choice)
