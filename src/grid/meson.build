sources += files('cellwise.c', 'distance.c', 'focal.c', 'grid.c', 'info.c', 'interpolate.c', 'job.c', 'terrain.c')
