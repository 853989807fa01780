; Names that become labels or code. r_capture.py covers the arguments of calls.
(binary_operator operator: "~") @pinned
; `f(x)[1] <- y` calls both `f` and `f<-`.
(binary_operator
  lhs: [(subset function: (call function: (_) @pinned)) (subset2 function: (call function: (_) @pinned))
        (extract_operator lhs: (call function: (_) @pinned))
        (call arguments: (arguments "(" . (argument value: (call function: (_) @pinned))))]
  operator: ["<-" "=" "<<-"])

; `!!x` and `!!!x` always mean the variable, and leave its name behind.
(unary_operator operator: "!" rhs: (unary_operator operator: "!"
  rhs: [(identifier) @unquoted (unary_operator operator: "!" rhs: (identifier) @unquoted)]))

; Text that may use variables: glue strings, formulas, and names in quotes.
((string) @mention (#match? @mention "[{~]"))
(binary_operator lhs: (string) @mention operator: ["<-" "=" "<<-"])
(binary_operator operator: ["->" "->>"] rhs: (string) @mention)
(call function: (string) @mention)
((call
   function: [(identifier) @_name (namespace_operator rhs: (identifier) @_name)]
   arguments: (arguments
     (argument value: [(string) @mention (call arguments: (arguments (argument value: (string) @mention)))])))
  (#match? @_name "^(do[.]call|match[.]fun|call|get0?|assign|exists|rm|remove|save|dump|data|parse|str2lang|str2expression|as[.]name|as[.]symbol|syms?|parse_exprs?|reformulate|aes_string|sqldf|clusterExport)$"))
((call function: [(identifier) @_name (extract_operator rhs: (identifier) @_name)] arguments: (_) @mention)
  (#any-of? @_name "setRefClass" "methods"))

; A member of a pronoun such as `.env`, or of what a call returns, may be a variable in an environment.
([(extract_operator lhs: (identifier) @_name rhs: (_) @mention)
  (subset2 function: (identifier) @_name arguments: (_ (argument value: (string) @mention)))]
  (#match? @_name "^[.]") (#not-any-of? @_name "." ".x" ".y" ".data"))
[(extract_operator lhs: (call) rhs: (_) @mention.module)
 (subset2 function: (call) arguments: (_ (argument value: (string) @mention.module)))]

; Strings that are only shown, compared or used as keys, and calls that only build a string or a vector.
((call function: (identifier) @_name arguments: (_) @data)
  (#any-of? @_name "cat" "print" "message" "warning" "stop" "stopifnot" "writeLines" "readline"
   "nchar" "grepl" "grep" "strsplit" "switch" "read.csv" "read_csv" "read.table" "write.csv" "ggsave" "png" "pdf"
   "labs" "xlab" "ylab" "ggtitle" "title" "legend" "inherits" "attr" "library" "require"))
((argument name: (identifier) @_name value: (_) @data)
  (#any-of? @_name "main" "xlab" "ylab" "col" "color" "colour" "fill" "type" "sep" "collapse" "levels" "labels"))
((binary_operator operator: _ @_operator) @data (#any-of? @_operator "==" "!=" "%in%"))
[(subset arguments: (_) @data) (subset2 arguments: (_) @data) (argument name: (string) @data)]
((binary_operator lhs: (call function: (_) @_name) rhs: (_) @data)
  (#any-of? @_name "names" "colnames" "rownames" "levels" "class"))
((call function: (identifier) @_name arguments: (_) @formatting)
  (#any-of? @_name "c" "list" "paste" "paste0" "sprintf" "format" "toupper" "tolower" "ifelse" "rep" "sub" "gsub"))

; Functions that see how they were called, or the variables of their caller.
((call function: [(identifier) @reflective (namespace_operator rhs: (identifier) @reflective)])
  (#match? @reflective "^(substitute|match[.]call|sys[.]call|enquos?|ensyms?|enexprs?)$"))
(braced_expression . (braced_expression . (identifier) @reflective .) .)
((call function: [(identifier) @intrusive (namespace_operator rhs: (identifier) @intrusive)])
  (#any-of? @intrusive "parent.frame" "eval.parent" "caller_env" "dynGet"))
([(parameter name: (_) @_name default: (call function: (_) @intrusive.harmless))
  (argument name: (_) @_name value: (call function: (_) @intrusive.harmless))]
  (#match? @_name "^[.]?(error_)?call$"))
((call function: (identifier) @redispatch)
  (#any-of? @redispatch "UseMethod" "NextMethod" "standardGeneric" "Recall" "sys.function" "formals" "hasArg"))

; `environment(f)$x` reaches the variables of whichever function made `f`.
((call function: (identifier) @_name arguments: (arguments (argument))) @opens (#eq? @_name "environment"))

; Functions and their callers.
(binary_operator lhs: (identifier) @definition.name operator: ["<-" "="] rhs: (function_definition) @definition)
(call function: (identifier) @callee arguments: (_) @arguments)
(arguments (argument name: (_) @keyword)) @arguments
(arguments (argument value: (dots) @spread @forwards)) @arguments
; These use only the values in `...`.
((call function: (identifier) @_name arguments: (arguments (argument value: (dots) @forwards.harmless)))
  (#any-of? @_name "c" "list" "cat" "paste" "paste0" "sprintf" "sum" "min" "max" "mean" "stop" "message"))
((call
   function: [(identifier) @_name (namespace_operator rhs: (identifier) @_name)]
   arguments: (arguments (argument value: [(identifier) (function_definition)] @callback)) @arguments)
  (#match? @_name "^([lsvt]?apply|Map|Filter|Reduce|Find|Position|outer|tryCatch|withCallingHandlers|(map2?|imap|walk)(_[a-z]+)?|keep|discard)$"))
