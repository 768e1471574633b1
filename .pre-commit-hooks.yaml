- id: bugs
  name: bugs gate
  description: Audit the staged change with the installed bugs.
  entry: integrations/pre-commit/hook
  language: script
  stages: [pre-commit, pre-push, manual]
  pass_filenames: false
  require_serial: true
  always_run: true
  verbose: true
