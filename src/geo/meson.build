sources += files('geo.c')

# The library loads this on first use; base/module.c knows where it is built and installed.
gdal = dependency('gdal', version: '>=3.4', include_type: 'system', required: get_option('gdal'))
if gdal.found()
  shared_module(
    'netling-gdal',
    files('layer.c', 'module.c', 'rows.c', 'server.c', 'sqlite.c', 'workbook.c', 'writer.c'),
    files('../base/arena.c', '../base/buffer.c', '../base/error.c', '../base/number.cpp'),
    name_prefix: '',
    include_directories: private_headers,
    dependencies: [gdal, libm, dependency('threads')],
    gnu_symbol_visibility: 'inlineshidden',
    install: true,
    install_dir: get_option('libdir') / 'netling',
  )
endif
