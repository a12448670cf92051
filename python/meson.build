# What goes into the wheel, which takes only the files tagged python-runtime.
# The package holds no extension module, so one wheel serves every version of Python.
package = import('python').find_installation().get_install_dir(pure: true) / 'netling'
install_subdir(
  'netling',
  install_dir: package,
  strip_directory: true,
  exclude_files: 'libnetling.so', # in a checkout, a link to the one in build/
  exclude_directories: ['__pycache__', 'conx/__pycache__'],
  install_tag: 'python-runtime',
)

copied = {
  'command': ['cp', '@INPUT@', '@OUTPUT@'],
  'install': true,
  'install_tag': 'python-runtime',
}
custom_target(input: library, output: 'libnetling.so', install_dir: package, kwargs: copied)
subdir('program')
if gdal.found()
  custom_target(
    input: gdal_module,
    output: 'netling-gdal.so',
    install_dir: package / 'netling',
    kwargs: copied,
  )
endif
