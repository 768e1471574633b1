sources = files(
  'analysis.c', 'block_order.c', 'commits.c', 'document.c', 'facts.c', 'facts_dump.c', 'flows.c',
  'guards.c', 'look.c', 'parallel.c', 'program.c', 'rank.c', 'steer.c', 'tokens.c',
  'clang/clang.c', 'clang/editor.c', 'clang/flags.c', 'clang/overlay.c', 'clang/short_list.c',
  'index/checksum.c', 'index/digest.c', 'index/indexer.c', 'index/nursery.c', 'index/packing.c',
  'index/store.c', 'index/validate.c', 'index/wire.c', 'index/workers.c',
  'lang/arena.c', 'lang/bindings.c', 'lang/builder.c', 'lang/control.c', 'lang/draft.c',
  'lang/expressions.c', 'lang/functions.c', 'lang/go.c', 'lang/idioms.c', 'lang/java.c',
  'lang/javascript.c', 'lang/javascript_functions.c', 'lang/javascript_modules.c',
  'lang/leading_comment.c', 'lang/lower.c', 'lang/lowering.c', 'lang/python.c', 'lang/squeeze.c',
  'lang/subtrees.c', 'lang/syntax.c',
  'lang/c/c.c', 'lang/c/cpp.c', 'lang/c/declarations.c', 'lang/c/preprocessor.c', 'lang/c/scan.c',
  'lang/c/scan_directives.c', 'lang/c/scan_macros.c',
  'lang/rust/items.c', 'lang/rust/macros.c', 'lang/rust/patterns.c', 'lang/rust/rust.c',
  'look/graph.c', 'look/insight.c', 'look/names.c', 'look/query.c', 'look/search.c', 'look/shelf.c',
  'look/text.c',
  'rank/code.c', 'rank/cues.c', 'rank/evidence.c', 'rank/history.c',
  'rank/likeness.c', 'rank/survey.c', 'rank/terms.c', 'rank/vocabulary.c', 'rank/words.c',
  'resolve/build.c', 'resolve/callees.c', 'resolve/calls.c', 'resolve/declare.c', 'resolve/edges.c',
  'resolve/hierarchy.c', 'resolve/idioms.c', 'resolve/modules.c', 'resolve/names.c',
  'resolve/nearest.c', 'resolve/origins.c', 'resolve/places.c', 'resolve/shapes.c',
  'resolve/symbols.c', 'resolve/uses.c', 'resolve/walk.c',
  'source/inventory.c', 'source/kinds.c', 'source/listing.c', 'source/pattern.c',
  'source/rust_tests.c', 'source/tree.c',
  'taint/arithmetic.c', 'taint/blocks.c', 'taint/calls.c', 'taint/checks.c', 'taint/conditions.c',
  'taint/exposure.c', 'taint/marks.c', 'taint/matches.c', 'taint/names.c', 'taint/operands.c',
  'taint/ops.c', 'taint/plan.c', 'taint/sinks.c', 'taint/solver.c', 'taint/state.c',
  'taint/summaries.c', 'taint/trail.c', 'taint/urls.c', 'taint/values.c',
)

# The libclang helper is found relative to the program, so that an installed tree can be moved.
bin_to_helper = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libexecdir') / 'bugs', check: true).stdout().strip()

nettle = dependency('nettle', version: '< 4', required: false)
analyzers = static_library(
  'analyzers', sources,
  c_args: ['-DBUGS_BIN_TO_HELPER="@0@"'.format(bin_to_helper),
           nettle.found() ? '-DHAVE_NETTLE' : []],
  include_directories: top, dependencies: [rules_dep, grammars_dep, nettle])
# Cached facts are keyed by the program's build id.
analyzers_dep = declare_dependency(link_with: analyzers, link_args: '-Wl,--build-id',
                                   include_directories: top, dependencies: [rules_dep, grammars_dep])

clang_helper_sources = files(
  'clang/helper/cursors.c', 'clang/helper/macros.c', 'clang/helper/main.c',
  'clang/helper/survey.c', 'clang/helper/types.c', 'index/wire.c',
)
llvm_config = find_program('llvm-config', 'llvm-config-21', 'llvm-config-20', 'llvm-config-19',
                           'llvm-config-18', 'llvm-config-17', 'llvm-config-16',
                           'llvm-config-15', 'llvm-config-14')
libclang_dir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
libclang_headers = run_command(llvm_config, '--includedir', check: true).stdout().strip()
libclang_dep = declare_dependency(dependencies: cc.find_library('clang', dirs: libclang_dir),
                                  compile_args: '-isystem' + libclang_headers)
