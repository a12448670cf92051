# The peers that Netling is measured against. FANN comes from the system (Debian: libfann-dev).
name: netling-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - catboost=1.2
  - fastapi
  - httptools
  - jax
  - jaxlib=*=cpu*
  - lightgbm
  - numpy
  - onnx
  - onnxruntime
  - optax
  - pandas
  - polars
  - r-base
  - r-nnet
  - r-terra
  - rasterio
  - scikit-learn
  - scipy
  - sqlite>=3.45 # an older one overwrites the library that GDAL needs
  - threadpoolctl
  - time
  - uvicorn
  - uvloop
  - mypy
  - ruff
