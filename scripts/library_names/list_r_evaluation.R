# Prints `r_evaluation.txt`, which says of R's common functions which arguments they use only by value.
# `Rscript list_r_evaluation.R` reads their definitions, and those of their S3 methods.

packages <- c(
  "base", "stats", "utils", "graphics", "grDevices", "methods", "tools",
  "data.table", "dplyr", "forcats", "ggplot2", "lubridate", "purrr", "readr", "stringr", "tibble", "tidyr"
)
quoting <- c("substitute", "enquo", "enquos", "enexpr", "enexprs", "ensym", "ensyms", "quos", "expr", "exprs", "{{")
call_reading <- c("match.call", "sys.call", "sys.calls")
# Primitives and internals that see their arguments' expressions.
special <- c("quote", "substitute", "expression", "alist", "bquote", "~", "cbind", "rbind", "call")
# These quote an argument only to evaluate it, perhaps among columns, or to show it in an error message.
by_value <- c(
  "try", "tryCatch", "stop", "warning", "message", "stopifnot", "local", "replicate", "system.time",
  "match.arg", "match.fun", "print", "format", "summary", "head", "tail", "as.character", "toString",
  "as.Date", "as.POSIXct", "diag", "merge", "seq", "split", "str", "write.csv",
  "arrange", "filter", "subset", "with", "lines", "t"
)
# These label a column with an argument's expression, unless the argument has a name.
labelling <- c("data.frame", "data.table", "cbind", "rbind", "table", "tibble")
# So do these, except with their first argument.
verbs <- c("mutate", "summarise", "summarize", "transform", "transmute")

for (package in packages) loadNamespace(package)
exports <- unlist(lapply(packages, function(package) {
  names <- grep("^[A-Za-z][A-Za-z0-9._]*$", getNamespaceExports(package), value = TRUE)
  Filter(is.function, sapply(names, function(name) getExportedValue(package, name), simplify = FALSE))
}))

list_calls <- function(expression) {
  if (!is.call(expression)) return(list())
  inner <- lapply(as.list(expression), function(part) if (!missing(part)) list_calls(part))
  c(list(expression), unlist(inner, recursive = FALSE))
}

get_callee <- function(call) {
  name <- sub(".*::", "", deparse(call[[1]])[1])
  is_embraced <- name == "{" && length(call) == 2 && is.call(call[[2]]) && identical(call[[2]][[1]], quote(`{`))
  if (is_embraced) "{{" else name
}

list_methods <- function(name, definition) {
  if (!"UseMethod" %in% all.names(body(definition))) return(list())
  tables <- lapply(loadedNamespaces(), function(package) asNamespace(package)[[".__S3MethodsTable__."]])
  unlist(lapply(c(Filter(Negate(is.null), tables), baseenv()), function(table) {
    # A formula's variables are never renamed, and `t.test` is no method of `t`.
    names <- setdiff(ls(table), c(paste0(name, ".formula"), tools::nonS3methods(NULL)))
    Filter(is.function, mget(names[startsWith(names, paste0(name, "."))], table))
  }))
}

# "all", "first" or "none": the arguments whose expressions `definition` cannot see.
classify_definition <- function(definition, depth = 0) {
  parameters <- names(formals(definition))
  captured <- character()
  # A default value can quote another argument, as in `xlab = deparse(substitute(x))`.
  for (call in list_calls(as.call(c(quote(list), formals(definition), body(definition))))) {
    callee <- get_callee(call)
    if (callee %in% call_reading) return("none")
    if (callee %in% quoting) captured <- c(captured, intersect(all.names(call), parameters))
    if (any(vapply(as.list(call), function(part) identical(part, quote(...)), TRUE))) {
      target <- get0(callee, environment(definition), mode = "function")
      if (!callee %in% parameters && !is.null(target) && depth < 3 && classify(callee, target, depth + 1) != "all") {
        captured <- c(captured, "...")
      }
    }
  }
  if (!length(captured)) "all" else if (parameters[1] %in% c(captured, "...")) "none" else "first"
}

cache <- new.env()
classify <- function(name, definition, depth = 0) {
  if (name %in% by_value) return("all")
  if (name %in% special) return("none")
  if (is.primitive(definition)) return("all")
  key <- paste(environmentName(environment(definition)), name, depth)
  if (is.null(cache[[key]])) {
    definitions <- c(list(definition), Filter(Negate(is.primitive), list_methods(name, definition)))
    cache[[key]] <- select_strictest(vapply(definitions, classify_definition, "", depth))
  }
  cache[[key]]
}

select_strictest <- function(classes) intersect(c("none", "first", "all"), classes)[1]

classes <- tapply(mapply(classify, names(exports), exports), names(exports), select_strictest)
classes[labelling] <- "named"
for (class in c("all", "first", "named")) {
  names <- sort(names(classes)[classes == class | (class == "named" & names(classes) %in% verbs)], method = "radix")
  writeLines(strwrap(paste(names, collapse = " "), 100, prefix = paste0(class, " ")))
}
