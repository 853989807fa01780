marker_types <- c(warning = "warning", information = "info", hint = "style")

# An empty list is sent too, because that clears the earlier markers.
show_markers <- function(found) {
  rstudioapi::sourceMarkers("rastaserver", lapply(found, as_marker), autoSelect = "none")
  count <- length(found)
  if (count == 0) {
    message("rastaserver: no findings.")
  } else {
    message("rastaserver: ", count, ngettext(count, " finding", " findings"), ", in the Markers pane.")
  }
  invisible(found)
}

as_marker <- function(finding) {
  marker <- list(
    type = marker_types[[finding$severity]],
    file = finding$path,
    line = finding$line,
    column = finding$column,
    message = sprintf("%s [%s]", finding$message, finding$code)
  )
  # RStudio shows a Jupyter notebook as JSON, where a cell's lines mean nothing.
  if (!is.null(finding$cell)) {
    marker$message <- sprintf("Cell %d, line %d: %s", finding$cell, finding$line, marker$message)
    marker$line <- marker$column <- 1L
  }
  marker
}
