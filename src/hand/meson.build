sources += files('build.c', 'learn.c', 'model.c', 'run.c', 'store.c')
