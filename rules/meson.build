rule_data = custom_target(
  'rule-data', output: 'data.c',
  input: run_command('find', '.', '-type', 'f', '!', '-name', '*.[ch]', '!', '-name', 'meson.build', check: true).stdout().split(),
  command: [embed, 'RULE_FILES', meson.current_source_dir(), '@OUTPUT@', '@INPUT@'])
rules = static_library(
  'rules',
  run_command('find', '.', '-name', '*.c', check: true).stdout().split(), rule_data,
  include_directories: top, dependencies: [base_dep])
rules_dep = declare_dependency(link_with: rules, include_directories: top, dependencies: [base_dep])
