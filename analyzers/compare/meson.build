sources += files(
  'bared_sinks.c',
  'clause_words.c',
  'clause_writer.c',
  'clauses.c',
  'forms.c',
  'grounds.c',
  'knowledge.c',
  'literals.c',
  'pairing.c',
  'regressions.c',
  'rejections.c',
  'weakening.c',
)
