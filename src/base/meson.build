sources += files(
  'arena.c',
  'cpus.c',
  'error.c',
  'json.c',
  'number.cpp',
  'option_table.c',
  'options.c',
  'pool.c',
  'random.c',
  'version.c',
  'watch.c',
)
