# Each C file of unit/ and tools/ is a program. pytest runs them.
support = static_library(
  'support', run_command('find', 'support', '-name', '*.c', check: true).stdout().split(),
  dependencies: program_dep)
foreach source : run_command('find', '.', '-path', './unit/*.c', '-o', '-path', './tools/*.c', check: true).stdout().split()
  executable(import('fs').stem(source), source, link_with: support, dependencies: program_dep)
endforeach
