check_file <- function() {
  document <- rstudioapi::getSourceEditorContext()
  if (is.null(document) || !nzchar(document$path)) {
    stop("Open a file and save it first: rastaserver checks what is on disk.", call. = FALSE)
  }
  rstudioapi::documentSave(document$id)
  show_markers(findings(document$path))
}

check_project <- function() {
  project <- rstudioapi::getActiveProject()
  if (is.null(project)) {
    stop("No project is open. Open one, or use \"Check this file\".", call. = FALSE)
  }
  rstudioapi::documentSaveAll()
  show_markers(findings(project))
}
