# Prints the exports of common R packages, in the format of `languages/library.py`: `Rscript list_r.R`

packages <- c(
  "base", "stats", "utils", "graphics", "grDevices", "methods", "tools",
  "data.table", "dplyr", "forcats", "ggplot2", "glue", "knitr", "lubridate", "purrr", "readr", "readxl",
  "stringr", "tibble", "tidyr", "tidyverse"
)
for (package in sort(packages, method = "radix")) {
  names <- grep("^[A-Za-z][A-Za-z0-9._]*$", getNamespaceExports(package), value = TRUE)
  writeLines(paste(c("module", package, sort(names, method = "radix")), collapse = " "))
}
