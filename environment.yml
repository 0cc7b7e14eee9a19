# conda env create -f environment.yml && conda activate sentlab
# Python comes from conda-forge, and the libraries from the same pins as `make` uses.
name: sentlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[lab,test]
