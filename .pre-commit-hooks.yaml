- id: derive-check
  name: derive check
  description: Check the equations of LaTeX, Markdown, R Markdown, Quarto and Jupyter notes.
  entry: derive check
  language: python
  files: (?i)\.(tex|md|rmd|qmd|ipynb)$
  # One run sees every file, so that a chapter is checked inside the document that includes it.
  require_serial: true
