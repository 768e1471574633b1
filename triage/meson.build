triage = static_library(
  'triage',
  run_command('find', '.', '-name', '*.c', check: true).stdout().split(),
  include_directories: top, dependencies: [analyzers_dep, llm_dep])
triage_dep = declare_dependency(link_with: triage, include_directories: top, dependencies: [analyzers_dep, llm_dep])
