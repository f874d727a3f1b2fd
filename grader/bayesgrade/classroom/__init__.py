"""A whole class at once: downloads, results folders, gradebooks and nbgrader."""
