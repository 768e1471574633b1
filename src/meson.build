assets = custom_target(
  'assets', output: 'assets.c',
  input: run_command('find', 'assets', '-type', 'f', check: true).stdout().split(),
  command: [embed, 'ASSETS', meson.current_source_dir() / 'assets', '@OUTPUT@', '@INPUT@'])
program = static_library(
  'program',
  run_command('find', '.', '-name', '*.c', '!', '-name', 'main.c', check: true).stdout().split(), assets,
  include_directories: top, dependencies: triage_dep)
program_dep = declare_dependency(link_with: program, include_directories: top,
                                 dependencies: triage_dep)
