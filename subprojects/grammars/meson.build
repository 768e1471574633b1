# tree-sitter and its grammars, at the versions and hashes of package-lock.json. npm only
# downloads them: distributions ship no grammars, and a runtime too old to load these.
project('grammars', 'c', default_options: ['warning_level=0', 'werror=false', 'c_std=c11'])

modules = get_option('grammar_dir')
if modules == ''
  npm = find_program('npm', required: false)
  if not npm.found()
    error('npm downloads the grammars: install it, or pass -Dgrammar_dir=FOLDER')
  endif
  foreach name : ['package.json', 'package-lock.json']
    configure_file(input: name, output: name, copy: true)
  endforeach
  run_command(npm, 'ci', '--prefix', meson.current_build_dir(), '--ignore-scripts',
              '--prefer-offline', '--no-audit', '--no-fund', check: true)
  modules = meson.current_build_dir() / 'node_modules'
endif

runtime = modules / 'tree-sitter/vendor/tree-sitter/lib'
parts = {
  'runtime': [runtime / 'src', 'lib.c'],
  'c': [modules / 'tree-sitter-c/src', 'parser.c'],
  'cpp': [modules / 'tree-sitter-cpp/src', 'parser.c', 'scanner.c'],
  'go': [modules / 'tree-sitter-go/src', 'parser.c'],
  'java': [modules / 'tree-sitter-java/src', 'parser.c'],
  'javascript': [modules / 'tree-sitter-javascript/src', 'parser.c', 'scanner.c'],
  'python': [modules / 'tree-sitter-python/src', 'parser.c', 'scanner.c'],
  'rust': [modules / 'tree-sitter-rust/src', 'parser.c', 'scanner.c'],
  'tsx': [modules / 'tree-sitter-typescript/tsx/src', 'parser.c', 'scanner.c'],
  'typescript': [modules / 'tree-sitter-typescript/typescript/src', 'parser.c', 'scanner.c'],
}

# Assertions stay on: they turn a scanner's buffer overflow into the clean death of a worker.
flags = ['-w', '-O2', '-g0', '-fno-sanitize=all', '-UNDEBUG', '-D_POSIX_C_SOURCE=200112L',
         '-D_DEFAULT_SOURCE', '-fno-lto', '-fno-semantic-interposition', '-I' + runtime / 'include']
# The runtime is small functions that call each other for every token. Inlined, it is a tenth faster.
inlining = meson.get_compiler('c').get_supported_arguments(
  '-O3', '--param=max-inline-insns-auto=200', '--param=inline-unit-growth=200')
libraries = []
as_shipped = []
foreach name, part : parts
  foreach file : part
    if file.endswith('.c')
      # meson lists no source from outside a subproject, so a one-line file includes each.
      source = configure_file(input: 'include.c.in', output: name + '-' + file,
                              configuration: {'FILE': file})
      is_unoptimised = name in ['c', 'cpp'] and file == 'parser.c'
      is_runtime = name == 'runtime' and get_option('optimization') != '0'
      library = static_library(name + '-' + file, source, c_args: flags + ['-I' + part[0]],
                               build_by_default: not is_unoptimised and not is_runtime)
      as_shipped += library
      if is_runtime
        library = static_library('runtime-inlined', source,
                                 c_args: flags + inlining + ['-I' + part[0]])
      elif is_unoptimised
        source = configure_file(input: 'optimised.c.in', output: name + '-optimised.c',
                                configuration: {'FILE': file})
        library = static_library(name + '-optimised', source, c_args: flags + ['-I' + part[0]])
      endif
      libraries += library
    endif
  endforeach
endforeach

grammars_dep = declare_dependency(link_with: libraries,
                                  compile_args: '-isystem' + runtime / 'include')
# For the benchmark's bare parse.
as_shipped_dep = declare_dependency(link_with: as_shipped,
                                    compile_args: '-isystem' + runtime / 'include')

licences = [runtime / 'src/unicode/LICENSE', modules / 'tree-sitter/LICENSE']
foreach name : ['c', 'cpp', 'go', 'java', 'javascript', 'python', 'rust', 'typescript']
  licences += modules / 'tree-sitter-' + name / 'LICENSE'
endforeach
