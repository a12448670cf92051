set_sources = files(
  'activation.c',
  'column.c',
  'lines.c',
  'lookup.c',
  'loss.c',
  'normal.c',
  'product.c',
  'set.c',
  'update.c',
)

instruction_sets = {'generic': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mfma', '-mprefer-vector-width=512'],
  }
elif host_machine.cpu_family() == 'aarch64'
  instruction_sets += {'neon': []}
endif

foreach isa, flags : instruction_sets
  kernel_sets += static_library(
    'kernels_' + isa,
    set_sources,
    c_args: flags + ['-DISA=' + isa, '-DISA_' + isa],
    include_directories: private_headers,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach

sources += files('dispatch.c')
