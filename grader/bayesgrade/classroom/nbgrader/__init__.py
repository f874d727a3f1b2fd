"""The exercises as nbgrader assignments. `docs/how-to/nbgrader.md` is the manual."""
