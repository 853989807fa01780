- id: rastaserver
  name: rastaserver
  description: Look for likely mistakes in source files and notebooks
  entry: rastaserver check
  language: python
  # ONNX Runtime has no build for Python 3.15.
  language_version: python3.14
  files: (?i)\.(pyw?|java|r|rmd|qmd|ipynb|[mc]?js|c|go|rb|php)$
  require_serial: true
