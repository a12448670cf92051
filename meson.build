project(
  'netling',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17',
    'cpp_eh=none',
    'cpp_rtti=false',
    'buildtype=release',
    'warning_level=2',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  '-DNETLING_VERSION="@0@"'.format(meson.project_version()),
  '-DNETLING_LIBDIR="@0@"'.format(get_option('libdir')),
  '-DNETLING_MODULE_DIR="@0@"'.format(get_option('prefix') / get_option('libdir') / 'netling'),
  # Only the kernels fuse a product and a sum, and they say so; all else rounds alike everywhere.
  '-ffp-contract=off',
  '-fno-math-errno',
  # Clang's default. No value changes, and GCC may then vectorise loops that compare.
  '-fno-trapping-math',
  '-Wshadow',
  '-Wvla',
  language: ['c', 'cpp'],
)
add_project_arguments('-Wmissing-prototypes', '-Wstrict-prototypes', language: 'c')

public_headers = include_directories('include')
private_headers = include_directories('include', 'src')
libm = cc.find_library('m', required: false)

# Each folder adds to these.
sources = []
kernel_sets = []

# The kernels need only libm, so they can be tested for another CPU without its libraries.
subdir('src/kernel')
kernel_sources = sources
if get_option('only_kernels')
  subdir('tests')
  subdir_done()
endif

jansson = dependency('jansson')
dependencies = [jansson, libm, dependency('iconv'), dependency('libutf8proc')]
dependencies += [dependency('threads'), dependency('zlib')]
subdir('src/base')
subdir('src/geo')
subdir('src/table')
subdir('src/raster')
subdir('src/grid')
subdir('src/net')
subdir('src/solve')
subdir('src/rules')
subdir('src/model')
subdir('src/fit')
subdir('src/hand')
subdir('src/explore')
subdir('src/label')
subdir('src/suggest')
subdir('src/exchange')
subdir('src/simulate')
subdir('src/forecast')
subdir('web')
subdir('src/figure')

# The whole library with its private names in reach, for the tests and the two public forms.
internals = static_library(
  'internals',
  sources,
  include_directories: private_headers,
  dependencies: dependencies,
  link_whole: kernel_sets,
  gnu_symbol_visibility: 'inlineshidden',
)

library = shared_library(
  'netling',
  link_whole: internals,
  dependencies: dependencies,
  version: meson.project_version(),
  install: true,
)

# An archive ignores visibility, so its objects are merged and their hidden names made local.
merged = custom_target(
  input: internals,
  output: 'merged.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@', '-Wl,--whole-archive', '@INPUT@'],
)
sealed = custom_target(
  input: merged,
  output: 'netling.o',
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
)
archive = static_library('netling', sealed, install: true)

install_headers('include/netling.h')
import('pkgconfig').generate(
  name: 'netling',
  description: 'Small neural networks for tables of measurements',
  libraries: ['-L${libdir}', '-lnetling'],
  libraries_private: [dependencies, '-lstdc++'],
)

subdir('app/cli')
subdir('app/server')
cli = static_library('cli', cli_sources, include_directories: public_headers, dependencies: jansson)
# A run may take just a few milliseconds, so it loads as few shared libraries as it can.
program_needs = [dependencies, meson.get_compiler('cpp').find_library('stdc++', static: true)]
as_program = {
  'include_directories': public_headers,
  'link_whole': cli,
  'link_with': archive,
  'link_args': '-static-libgcc',
  'install': true,
}
program = executable('netling', 'app/cli/hand_over.c', dependencies: program_needs, kwargs: as_program)
if has_server
  server_program = executable(
    'netling-server',
    server_sources,
    dependencies: [program_needs, server_needs],
    kwargs: as_program,
  )
endif

if get_option('wheel')
  subdir('python')
  subdir_done()
endif
if meson.can_run_host_binaries()
  custom_target(
    output: 'netling.1',
    command: [program, '--man-page'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
subdir('examples')
subdir('tests')
