sources += files(
  'answers.c',
  'ledger.c',
  'queue.c',
  'session.c',
  'spelling.c',
)
