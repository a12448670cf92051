# The wheel's program, and the GDAL module where that looks for it: a wheel's data is its prefix.
custom_target(input: program, output: 'netling', install_dir: get_option('bindir'), kwargs: copied)
if has_server
  custom_target(
    input: server_program,
    output: 'netling-server',
    install_dir: get_option('bindir'),
    kwargs: copied,
  )
endif
if gdal.found()
  custom_target(
    input: gdal_module,
    output: 'netling-gdal.so',
    install_dir: get_option('datadir') / get_option('libdir') / 'netling',
    kwargs: copied,
  )
endif
