# Grades each push to a private repository that has a folder for each student in submissions/,
# and a copy of bayesgrade in bayesgrade/. Save it as .github/workflows/grade.yml.
name: Grade
on: [push, workflow_dispatch]
permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install ./bayesgrade
      # The job fails if any submission needs a person. The results are kept either way.
      - run: bayesgrade grade submissions --out results
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: results
          path: results
          include-hidden-files: true
