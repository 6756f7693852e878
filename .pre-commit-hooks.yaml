- id: asrcoref-validate
  name: asrcoref validate
  description: Check CorefUD files, and that no document is in two of them.
  entry: asrcoref validate
  language: python
  files: \.conllu$
  # One call for all the files, so that they are checked against one another.
  require_serial: true
