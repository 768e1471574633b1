project('bugs', 'c', version: '0.2.0', meson_version: '>= 0.61',
        default_options: ['c_std=c17', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-Wshadow', '-Wvla', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat-security',
  '-Wno-missing-field-initializers', '-fno-semantic-interposition',
  '-DBUGS_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')

top = include_directories('.')
base = subproject('base')
base_dep = base.get_variable('base_dep')
grammars = subproject('grammars')
grammars_dep = grammars.get_variable('grammars_dep')
python = find_program('python3')
embed = [python, files('scripts/embed.py')]

subdir('rules')
subdir('analyzers')
subdir('llm')
subdir('triage')
subdir('src')

if get_option('b_sanitize') == 'thread'
  program_dep = declare_dependency(sources: 'tests/support/glib_locks.c', dependencies: program_dep)
endif
# The analysis makes very many small allocations. A sanitiser brings an allocator of its own.
allocator = get_option('b_sanitize') == 'none' ? cc.find_library('mimalloc', required: false) : []
executable('bugs', 'src/main.c', dependencies: [allocator, program_dep], install: true)

# libclang is slow to load, large, and can crash on its input, so only a helper links it.
executable('bugs-clang', clang_helper_sources, include_directories: top,
           dependencies: [base_dep, libclang_dep], install: true,
           install_dir: get_option('libexecdir') / 'bugs', install_rpath: libclang_dir)

subdir('packaging')

if get_option('tests')
  subdir('tests')
endif
