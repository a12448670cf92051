sources += files('net.c', 'pass.c', 'start.c')
