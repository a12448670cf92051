sources += files(
  'blocks.c',
  'fcl.c',
  'infer.c',
  'outline.c',
  'parser.c',
  'prepare.c',
  'token.c',
  'variables.c',
)
