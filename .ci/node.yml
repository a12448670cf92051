# Playwright and eslint need Node 20, and Debian 12 has 18.
name: netling-node
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=20
