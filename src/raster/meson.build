sources += files('decode.c', 'extent.c', 'output.c', 'sample.c', 'sites.c', 'stack.c', 'sweep.c')
