# Builds and tests Netling without system packages: conda env create -f environment.yml
name: netling
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - c-compiler
  - cxx-compiler
  - meson
  - ninja
  - pkg-config
  - nodejs
  - jansson
  - libutf8proc
  - zlib
  - libmicrohttpd
  - libxml2-devel
  - libgdal-core
  - cmocka
  - numpy
  - pytest
  - pytest-xdist
  - gdal
  - libgdal-netcdf
  - openpyxl
  - xlwt
  - libgdal-pg
  - libgdal-xls
  - postgresql
