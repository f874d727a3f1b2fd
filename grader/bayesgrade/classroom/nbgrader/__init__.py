"""The exercises as nbgrader assignments. `docs/nbgrader.md` is the manual."""
