sources += files(
  'answers.c',
  'beside.c',
  'ledger.c',
  'queue.c',
  'session.c',
  'spelling.c',
)
