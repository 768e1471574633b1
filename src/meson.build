asset_files = files('assets/help.txt', 'assets/map.css', 'assets/map.html', 'assets/map.js')
sources = files(
  'answers.c', 'audit.c', 'baseline.c', 'brief.c', 'component.c', 'config.c', 'decision.c',
  'estimate.c', 'hunt.c', 'map.c', 'models.c', 'options.c', 'output.c', 'progress.c', 'record.c',
  'saved.c', 'scope.c',
  'brief/change.c', 'brief/context.c', 'brief/definitions.c', 'brief/diff.c', 'brief/fields.c',
  'brief/helpers.c', 'brief/listing.c', 'brief/middleware.c', 'brief/prompt.c', 'brief/reach.c',
  'brief/subject.c', 'brief/summary.c', 'brief/tallies.c', 'brief/template.c',
  'cmd/audit.c', 'cmd/baseline.c', 'cmd/brief.c', 'cmd/gate.c', 'cmd/look.c', 'cmd/report.c',
  'cmd/triage.c',
  'gate/base.c', 'gate/bearing.c', 'gate/blame.c', 'gate/blobs.c', 'gate/change.c', 'gate/diff.c',
  'gate/edits.c', 'gate/gate.c', 'gate/memory.c', 'gate/surface.c',
  'report/detail.c', 'report/github.c', 'report/gitlab.c', 'report/html.c', 'report/markdown.c',
  'report/page.c', 'report/report.c', 'report/sarif.c', 'report/story.c', 'report/summary.c',
  'report/text.c',
)

assets = custom_target(
  'assets', output: 'assets.c', input: asset_files,
  command: [embed, 'ASSETS', meson.current_source_dir() / 'assets', '@OUTPUT@', '@INPUT@'])
program = static_library(
  'program', sources, assets,
  include_directories: top, dependencies: triage_dep)
program_dep = declare_dependency(link_with: program, include_directories: top,
                                 dependencies: triage_dep)
