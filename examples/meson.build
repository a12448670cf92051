executable('field_plots', 'field_plots.c', dependencies: libm)
