sources += files('curve.c')
