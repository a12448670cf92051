sources += files(
  'adam.c',
  'batches.c',
  'bayes.c',
  'curvature.c',
  'lbfgs.c',
  'lm.c',
  'objective.c',
  'readout.c',
  'rprop.c',
  'secants.c',
  'sgd.c',
  'train.c',
)
