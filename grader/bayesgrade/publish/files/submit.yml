# It runs only when asked to, because each submission may use up an attempt.
name: Submit
on:
  workflow_dispatch:
    inputs:
      file:
        description: The notebook or script to hand in
        default: "@first@.ipynb"
        required: true
permissions:
  contents: read

jobs:
  submit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install .
      - run: bayesgrade submit "$FILE"
        env:
          FILE: ${{ inputs.file }}
          BAYESGRADE_TOKEN: ${{ secrets.BAYESGRADE_TOKEN }}
