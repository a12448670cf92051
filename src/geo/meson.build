sources += files('geo.c')

# The library loads this on first use; base/module.c knows where it is built and installed.
gdal = dependency('gdal', version: '>=3.4', include_type: 'system', required: get_option('gdal'))
if gdal.found()
  gdal_module = shared_module(
    'netling-gdal',
    files('layer.c', 'module.c', 'rows.c', 'server.c', 'sqlite.c', 'workbook.c', 'writer.c'),
    files('align.c', 'crs.c', 'distance.c', 'legend.c', 'replace.c', 'surfaces.c'),
    files('raster_module.c', 'raster_open.c', 'raster_read.c', 'raster_write.c'),
    files('../base/arena.c', '../base/buffer.c', '../base/error.c', '../base/number.cpp'),
    name_prefix: '',
    c_args: '-D_LARGEFILE64_SOURCE', # for VSIStatL
    include_directories: private_headers,
    dependencies: [gdal, libm, dependency('threads')],
    gnu_symbol_visibility: 'inlineshidden',
    install: true,
    install_dir: get_option('libdir') / 'netling',
  )
endif
