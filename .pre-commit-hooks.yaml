- id: whp
  name: whp verify
  description: Check the .whp files of a commit
  entry: whp verify
  language: python
  files: \.whp$
  require_serial: true
- id: whp-tex
  name: whp verify (LaTeX)
  description: Check the displays in the .tex files of a commit
  entry: whp verify
  language: python
  files: \.tex$
  require_serial: true
