sources += files(
  'archive.c',
  'describe.c',
  'domain.c',
  'encoding.c',
  'lagged.c',
  'load.c',
  'model.c',
  'predict.c',
  'predictor.c',
  'save.c',
  'series.c',
  'unfitted.c',
)
