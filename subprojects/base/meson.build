# Helpers that know nothing of audits. Every other folder may use them.
project('base', 'c', default_options: ['c_std=c17', 'warning_level=2'])

sources = files(
  'base/embedded.c', 'base/error.c', 'base/file.c', 'base/git.c', 'base/json.c', 'base/process.c',
  'base/tasks.c', 'base/text.c', 'base/yaml.c',
)
dependencies = [
  dependency('glib-2.0', version: '>= 2.72', include_type: 'system'),
  dependency('libcjson', include_type: 'system'),
  dependency('yaml-0.1'),
  dependency('threads'),
  meson.get_compiler('c').find_library('m'),
]
flags = ['-D_GNU_SOURCE']
base = static_library(
  'base', sources,
  c_args: flags, dependencies: dependencies)
base_dep = declare_dependency(link_with: base, include_directories: '.', compile_args: flags,
                              dependencies: dependencies)
