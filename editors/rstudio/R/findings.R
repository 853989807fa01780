findings <- function(paths) {
  result <- processx::run(
    find_program(),
    c("check", "--format", "json", "--", normalizePath(paths, mustWork = TRUE)),
    error_on_status = FALSE,
    # The first download's progress, and the reason for any file that was not checked.
    stderr_callback = function(text, process) message(text, appendLF = FALSE),
    encoding = "UTF-8",
    windows_hide_window = TRUE
  )
  found <- if (jsonlite::validate(result$stdout)) jsonlite::parse_json(result$stdout)
  # One unreadable file makes the status 2, and the other files' findings still count.
  if (is.null(found) || (result$status != 0 && length(found) == 0)) {
    stop("rastaserver could not check everything; its reason is above.", call. = FALSE)
  }
  found
}

# RStudio is seldom started from a shell, so its PATH may lack the folder that uv and pipx install into.
find_program <- function() {
  home <- Sys.getenv(if (.Platform$OS.type == "windows") "USERPROFILE" else "HOME")
  usual <- c("rastaserver", file.path(home, ".local", "bin", "rastaserver"))
  programs <- Sys.which(path.expand(getOption("rastaserver.path", usual)))
  if (!any(nzchar(programs))) {
    stop(
      "The rastaserver program was not found. Run `uv tool install --python 3.14 .` in rastaserver's folder, ",
      "or say where it is with options(rastaserver.path = \"...\").",
      call. = FALSE
    )
  }
  programs[nzchar(programs)][[1]]
}
