# Reads "load FILE" and "compare FILE", and answers each with a line: empty, or what is wrong. Nothing is
# evaluated. Two files agree if their parse trees are equal, each argument matches the same parameter, and
# their variables correspond one to one, with codetools saying which function each belongs to.

invisible(loadNamespace("codetools"))

is_call_to <- function(e, names) is.call(e) && is.symbol(e[[1]]) && as.character(e[[1]]) %in% names
is_assignment <- function(e) is_call_to(e, c("<-", "=")) && length(e) == 3

# codetools knows that `local` and `function` keep their variables to themselves, but not `test_that`.
without_tests <- function(e) {
  if (is_call_to(e, "test_that")) return(NULL)
  if (!is.call(e) || !"test_that" %in% all.names(e)) return(e)
  as.call(lapply(as.list(e), without_tests))
}

# The file as a sequence. "var SCOPE NAME" is a variable; everything else must stay as it is.
flatten <- function(path) {
  items <- character()
  scopes <- 0
  emit <- function(...) items[[length(items) + 1]] <<- paste(...)

  enter <- function(parameters, body, parent) {
    scope <- new.env()
    scope$id <- scopes <<- scopes + 1
    scope$parent <- parent
    scope$parameters <- scope$assigned <- names(parameters)
    locals <- suppressWarnings(codetools::findFuncLocals(as.list(parameters), without_tests(body)))
    scope$names <- c(names(parameters), locals)
    for (e in if (is_call_to(body, "{")) as.list(body)[-1]) {
      if (is_assignment(e) && is.symbol(e[[2]]) && is_call_to(e[[3]], "function")) {
        scope$functions[[as.character(e[[2]])]] <- as.function(c(as.list(e[[3]][[2]]), list(NULL)))
      }
    }
    for (name in names(parameters)) emit("var", scope$id, name)
    for (i in seq_along(parameters)) walk(parameters[[i]], scope)
    walk(body, scope)
  }

  owner <- function(name, scope) {
    while (!is.null(scope) && !name %in% scope$names) scope <- scope$parent
    scope
  }

  variable <- function(name, scope) {
    home <- owner(name, scope)
    if (is.null(home)) emit("free", name) else emit("var", home$id, name)
  }

  # By number where the function is in the file, so that a parameter and its callers may change together.
  keywords <- function(e, definition) {
    given <- names(e)[-1]
    if (is.null(given)) return()
    if (is.null(definition)) return(emit("keywords", toString(given)))
    numbered <- as.call(c(quote(f), setNames(as.list(seq_along(given)), given)))
    matched <- tryCatch(as.list(match.call(definition, numbered))[-1], error = function(error) NULL)
    if (is.null(matched)) return(emit("unmatched"))
    position <- match(names(matched), names(formals(definition)))
    emit("matched", toString(paste(unlist(matched), ifelse(is.na(position), names(matched), position))))
  }

  walk <- function(e, scope) {
    if (missing(e)) return(emit("missing"))
    if (is.symbol(e)) return(variable(as.character(e), scope))
    if (!is.call(e)) return(emit("constant", toString(deparse(e))))
    if (is_call_to(e, "function")) return(enter(e[[2]], e[[3]], scope))
    if (is_call_to(e, c("::", ":::"))) return(emit("qualified", deparse(e)))
    if (is_call_to(e, c("$", "@")) && length(e) == 3) {
      walk(e[[2]], scope)
      return(emit("member", toString(deparse(e[[3]]))))
    }
    if (is_call_to(e, c("<-", "=", "<<-")) && length(e) == 3) {
      walk(e[[3]], scope)
      is_super <- is_call_to(e, "<<-") && !is.null(scope$parent)
      if (!is.symbol(e[[2]])) return(replacement(e[[2]], scope, if (is_super) scope$parent else scope))
      scope$assigned <- c(scope$assigned, as.character(e[[2]]))
      return(variable(as.character(e[[2]]), if (is_super) scope$parent else scope))
    }
    definition <- NULL
    if (is.symbol(e[[1]])) {
      # A call that comes before the assignment, as in `mean <- mean(x)`, is of an outer function.
      name <- as.character(e[[1]])
      from <- if (name %in% c(scope$assigned, names(scope$functions))) scope else scope$parent
      variable(name, from)
      definition <- owner(name, from)$functions[[name]]
    } else {
      walk(e[[1]], scope)
    }
    emit("arguments", length(e))
    keywords(e, definition)
    has_own_scope <- is_call_to(e, c("local", "test_that"))
    for (i in seq_along(e)[-1]) {
      if (has_own_scope && is_call_to(e[[i]], "{")) enter(NULL, e[[i]], scope) else walk(e[[i]], scope)
    }
  }

  replacement <- function(e, scope, target_scope) {
    if (!is.call(e) || length(e) < 2) return(walk(e, target_scope))
    emit("replaces", toString(deparse(e[[1]])), toString(names(e)))
    replacement(e[[2]], scope, target_scope)
    if (is_call_to(e, c("$", "@"))) return(emit("member", deparse(e[[3]])))
    for (i in seq_along(e)[-(1:2)]) walk(e[[i]], scope)
  }

  code <- parse(path, keep.source = FALSE, encoding = "UTF-8")
  enter(NULL, as.call(c(quote(`{`), as.list(code))), NULL)
  items
}

compare <- function(before, after) {
  if (length(before) != length(after)) return("the parse trees differ")
  is_variable <- startsWith(before, "var ") & startsWith(after, "var ")
  other <- which(!is_variable & before != after)
  if (length(other)) return(paste(before[other[1]], "became", after[other[1]]))
  pairs <- unique(data.frame(before, after)[is_variable, ])
  if (anyDuplicated(pairs$before) || anyDuplicated(pairs$after)) return("variables were merged or split")
  scope_of <- function(items) sub("^var ([0-9]+) .*", "\\1", items)
  if (any(scope_of(pairs$before) != scope_of(pairs$after))) return("a variable changed its scope")
  ""
}

commands <- file("stdin", "r")
while (length(line <- readLines(commands, 1))) {
  fields <- strsplit(line, "\t")[[1]]
  answer <- tryCatch({
    items <- flatten(fields[2])
    if (fields[1] == "load") original <- items
    compare(original, items)
  }, error = conditionMessage)
  cat(gsub("\n", " ", answer), "\n", sep = "")
  flush(stdout())
}
