sources += files(
  'correlation.c',
  'law.c',
  'maps.c',
  'plan.c',
  'setting.c',
  'shares.c',
  'simulate.c',
  'sources.c',
  'summary.c',
  'tally.c',
  'trial.c',
)
