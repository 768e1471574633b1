curl_dep = dependency('libcurl')
llm = static_library(
  'llm',
  run_command('find', '.', '-name', '*.c', check: true).stdout().split(),
  include_directories: top, dependencies: [base_dep, curl_dep])
llm_dep = declare_dependency(link_with: llm, include_directories: top, dependencies: [base_dep, curl_dep])
