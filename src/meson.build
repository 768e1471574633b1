program = static_library(
  'program',
  run_command('find', '.', '-name', '*.c', '!', '-name', 'main.c', check: true).stdout().split(),
  include_directories: top, dependencies: [triage_dep])
program_dep = declare_dependency(link_with: program, include_directories: top, dependencies: [triage_dep])
