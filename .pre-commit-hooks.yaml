- id: volks-check
  name: volks check
  description: Fails if the change breaks callers.
  entry: volks check --hook
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
