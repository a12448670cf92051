project(
  'netling',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  '-DNETLING_VERSION="@0@"'.format(meson.project_version()),
  # Only the kernels fuse a product and a sum, and they say so; all else rounds alike everywhere.
  '-ffp-contract=off',
  '-fno-math-errno',
  '-Wshadow',
  '-Wvla',
  language: ['c', 'cpp'],
)

public_headers = include_directories('include')
private_headers = include_directories('include', 'src')
jansson = dependency('jansson')
libm = cc.find_library('m', required: false)

# Each folder adds to these.
sources = []
kernel_sets = []
dependencies = [jansson, libm, dependency('threads'), dependency('zlib')]
subdir('src/base')

libnetling = both_libraries(
  'netling',
  sources,
  include_directories: private_headers,
  dependencies: dependencies,
  link_whole: kernel_sets,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
