sources += files('foreign.c', 'net.c', 'pass.c', 'start.c')
