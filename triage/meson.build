sources = files(
  'citation.c', 'claim.c', 'dossier.c', 'evidence.c', 'finding.c', 'fingerprint.c', 'lead.c',
  'merge.c', 'quote.c', 'tools.c', 'triage.c', 'verifier.c',
  'proof/author.c', 'proof/bench.c', 'proof/build.c', 'proof/cargo.c', 'proof/contract.c',
  'proof/driver.c', 'proof/entry.c', 'proof/link.c', 'proof/oracle.c', 'proof/origins.c',
  'proof/pattern.c', 'proof/proof.c', 'proof/recipe.c', 'proof/report.c', 'proof/sandbox.c',
  'proof/scratch.c', 'proof/screen.c', 'proof/subject.c', 'proof/toolchain.c', 'proof/trail.c',
  'proof/watchdog.c',
)

triage = static_library(
  'triage', sources,
  include_directories: top, dependencies: [analyzers_dep, llm_dep])
triage_dep = declare_dependency(link_with: triage, include_directories: top,
                                dependencies: [analyzers_dep, llm_dep])
