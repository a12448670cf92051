# The Python linters, which Debian 12 lacks or has too old. Pinned, since new releases add rules.
name: netling-linters
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy
  - mypy=1.20
  - ruff=0.16
