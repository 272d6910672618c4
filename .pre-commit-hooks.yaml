- id: whp
  name: whp verify
  description: Check the .whp files of a commit
  entry: whp verify --allow-empty
  language: python
  files: (?i)\.whp$
  require_serial: true
- id: whp-tex
  name: whp verify (LaTeX)
  description: Check the displays in the .tex files of a commit
  entry: whp verify --allow-empty
  language: python
  files: (?i)\.tex$
  require_serial: true
