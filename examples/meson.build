executable('field_plots', 'field_plots.c', dependencies: libm)
executable('landscape', 'landscape.c', dependencies: libm)

foreach name : ['elman', 'ripples', 'saddle', 'xor']
  executable(
    name,
    name + '.c',
    include_directories: public_headers,
    dependencies: libm,
    link_with: library,
  )
endforeach
