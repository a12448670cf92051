sources += files(
  'archive.c',
  'describe.c',
  'domain.c',
  'encoding.c',
  'load.c',
  'model.c',
  'predict.c',
  'predictor.c',
  'save.c',
  'unfitted.c',
)
