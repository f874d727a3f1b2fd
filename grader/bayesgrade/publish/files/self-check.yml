name: Self-check
on: [push, workflow_dispatch]
permissions:
  contents: read

jobs:
  self-check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install ".[all]"
      - name: Check each exercise
        run: |
          read -ra exercises <<< "@exercises@"
          status=0
          for exercise in "${exercises[@]}"; do
            bayesgrade check . --exercise "$exercise" || status=1
          done
          exit "$status"
