sources += files('forecast.c', 'outlook.c', 'paths.c')
