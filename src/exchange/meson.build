sources += files('fann.c', 'import.c')
