# The pages of the report and of the workbench, as C strings. A source archive carries them built.
if import('fs').exists('built/report_page.c')
  pages = files('built/report_page.c', 'built/studio_page.c')
elif find_program('npm', required: get_option('figures')).found()
  pages = custom_target(
    output: ['report_page.c', 'studio_page.c'],
    command: [find_program('node'), files('build.js'), '@OUTDIR@'],
    depend_files: ['package-lock.json', 'src/icon.svg'],
    depfile: 'pages.d',
  )
  meson.add_dist_script(
    'sh',
    '-c',
    'built="$MESON_DIST_ROOT/web/built" && node "$0" "$built" && rm "$built/pages.d"',
    files('build.js'),
  )
else
  pages = files('absent/report_page.c', 'absent/studio_page.c')
endif
sources += pages[0]
studio_page = pages[1]
