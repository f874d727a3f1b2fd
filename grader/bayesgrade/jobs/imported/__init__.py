"""Grading a student's work on assignments that were imported from nbgrader or otter."""
