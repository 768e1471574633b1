# The programs that pytest runs: GLib tests, tools, and fuzz targets.
foreach source : run_command('find', '.', '-path', './unit/*.c', '-o', '-path', './tools/*.c', check: true).stdout().split()
  executable(import('fs').stem(source), source, dependencies: program_dep)
endforeach

# Without libFuzzer, a target replays the files that it is given.
replay = get_option('fuzz') ? [] : static_library('replay', 'fuzz/replay.c', dependencies: base_dep)
foreach source : run_command('find', '.', '-path', './fuzz/fuzz_*.c', check: true).stdout().split()
  executable(import('fs').stem(source), source, dependencies: program_dep, link_with: replay,
             link_args: get_option('fuzz') ? ['-fsanitize=fuzzer'] : [])
endforeach
