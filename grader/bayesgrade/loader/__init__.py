"""Reads and runs a student's code. In grading, all of this happens inside the sandbox."""
