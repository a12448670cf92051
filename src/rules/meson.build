sources += files('fcl.c', 'infer.c', 'outline.c', 'prepare.c', 'token.c')
