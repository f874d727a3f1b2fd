"""`bayesgrade grade`: grading a whole class into a results folder."""
