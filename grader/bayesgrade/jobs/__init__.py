"""Grading one submission as a job: its bytes go in, and its reports come out."""
