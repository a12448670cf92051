sources += files('batch.c', 'curve.c', 'feed.c', 'held.c', 'map.c', 'style.c')
