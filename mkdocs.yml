site_name: bayesgrade
site_description: An autograder for Python notebooks that explains each student's mistake.
theme:
  name: readthedocs
  highlightjs: false # it would be fetched from another site. Pygments colours the code instead
  navigation_depth: 3
extra_css: [code.css, site.css]
plugins: [search]
hooks: [docs/hooks.py]
markdown_extensions:
  - codehilite: { guess_lang: false }
  - toc: { permalink: true }
exclude_docs: |
  /example_course/
  /example_nbgrader/
  __pycache__/
  *.py
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/existing-assignment.md
      - tutorials/new-exercise.md
      - tutorials/student.md
  - How to, for students:
      - how-to/hand-in.md
      - how-to/self-checks-in-ci.md
  - How to grade a class:
      - how-to/handout.md
      - how-to/grade-a-download.md
      - how-to/gradebook.md
      - how-to/review.md
      - how-to/written-answers.md
      - how-to/deadlines.md
      - how-to/extension.md
      - how-to/appeal.md
      - how-to/shared-failure.md
      - how-to/similar-work.md
      - how-to/whole-term.md
      - how-to/nbgrader.md
      - how-to/nbgrader-autograde.md
      - how-to/gradescope.md
      - how-to/github-actions.md
  - How to write exercises:
      - how-to/improve-existing.md
      - how-to/rubric.md
      - how-to/tables-and-quantities.md
      - how-to/sampler.md
      - how-to/result-task.md
      - how-to/solutions-in-a-starter.md
      - how-to/change-a-course.md
  - How to use the service:
      - how-to/run-a-class.md
      - how-to/link-an-lms.md
      - how-to/accounts.md
      - how-to/confirm-changes.md
      - how-to/add-a-class.md
      - how-to/end-a-term.md
      - how-to/erase-a-student.md
  - How to operate the service:
      - how-to/deploy.md
      - how-to/install-a-course.md
      - how-to/back-up-and-restore.md
      - how-to/many-machines.md
  - Explanation:
      - explanation/marking.md
      - explanation/bundled-course.md
      - explanation/existing-assignments.md
      - explanation/faulty-lines.md
      - explanation/samplers.md
      - explanation/similarity.md
      - explanation/sandbox.md
      - measurements.md
  - Reference:
      - reference/commands.md
      - reference/authoring-api.md
      - reference/checks.md
      - reference/values.md
      - reference/result-tasks.md
      - reference/course.md
      - reference/audit.md
      - reference/self-checks.md
      - reference/loading.md
      - reference/policy.md
      - reference/marks.md
      - reference/downloads.md
      - reference/results-folder.md
      - reference/manual-csv.md
      - reference/report.md
      - reference/service.md
      - reference/lti.md
      - reference/nbgrader.md
      - reference/limits.md
      - reference/glossary.md
  - The project:
      - contributing.md
      - changelog.md
      - data.md
