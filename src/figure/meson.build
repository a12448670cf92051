sources += files(
  'columns.c',
  'errors.c',
  'evidence.c',
  'figures.c',
  'held_out.c',
  'map.c',
  'network.c',
  'page.c',
  'points.c',
  'responses.c',
  'series.c',
)
