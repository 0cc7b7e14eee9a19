name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      gpu:
        description: Also run on a self-hosted runner with the label gpu
        type: boolean
        default: false
      profile:
        description: The profile for that runner
        type: choice
        options: [quick, laptop, gpu, paper]
      notebooks:
        description: Its notebooks, such as "02 03" (default all)
        type: string

permissions:
  contents: read

jobs:
  cpu:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # the CUDA build is several GB
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run
        env:
          SENTLAB_CI_OUT: ${{ runner.temp }}/out
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            ${{ runner.temp }}/out/report
            ${{ runner.temp }}/out/papermill_runs/*.failed.ipynb

  gpu:
    if: ${{ inputs.gpu }}
    runs-on: [self-hosted, gpu]
    timeout-minutes: 1440 # the steps' own limits end sooner, which leaves time for the upload
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make test ARGS=tests/test_cuda.py
        timeout-minutes: 60
      - name: Run the notebooks
        timeout-minutes: 1320
        env:
          SENTLAB_DEVICE: cuda # fail if there is no GPU, and don't fall back to the CPU
          PROFILE: ${{ inputs.profile }}
          NOTEBOOKS: ${{ inputs.notebooks }}
        run: |
          read -ra notebooks <<< "$NOTEBOOKS"
          .venv/bin/sentlab run "${notebooks[@]}" --profile "$PROFILE" --report --out "$RUNNER_TEMP/out"
      - uses: actions/upload-artifact@v7
        if: ${{ always() }} # the finished trials of a run that timed out or was cancelled
        with:
          name: gpu-runs
          path: ${{ runner.temp }}/out
