# What the tests of the Python package need. The compiler and the libraries are those of the build.
name: netling-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy
  - scikit-learn
  - onnx
  - onnxruntime
  - pandas
  - polars
  - pyarrow
  - matplotlib-base
  - dask-core
  - distributed
  - xarray
  - rioxarray
  - sqlite>=3.40 # else the solver may take an old one, whose library replaces the one GDAL needs
  - meson-python
  - patchelf
  - python-build
  - pip
  - pytest
