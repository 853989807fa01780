# Runs one addin against a stand-in for RStudio, and prints what it was asked to do as JSON.
# Usage: Rscript rstudio.R ADDIN PATH
# The real rstudioapi package is used: it calls the functions that RStudio attaches as tools:rstudio.

arguments <- commandArgs(trailingOnly = TRUE)
path <- if (length(arguments) > 1) arguments[[2]] else ""
seen <- list(saved = FALSE)

unlockBinding(".Platform", baseenv())
assign(".Platform", modifyList(.Platform, list(GUI = "RStudio")), baseenv())
attach(name = "tools:rstudio", list(
  .rs.api.versionInfo = function() list(version = package_version("2025.9.0"), mode = "desktop"),
  .rs.api.getSourceEditorContext = function() list(id = "1", path = path, contents = "", selection = list()),
  .rs.api.getActiveProject = function() if (nzchar(path)) path,
  .rs.api.documentSave = function(id) seen$saved <<- TRUE,
  .rs.api.documentSaveAll = function() seen$saved <<- TRUE,
  .rs.api.sourceMarkers = function(name, markers, basePath, autoSelect) seen$markers <<- markers
))

addins <- read.dcf(system.file("rstudio", "addins.dcf", package = "rastaserver"))
binding <- addins[addins[, "Name"] == arguments[[1]], "Binding"]
getExportedValue("rastaserver", binding)()
cat(jsonlite::toJSON(seen, auto_unbox = TRUE))
