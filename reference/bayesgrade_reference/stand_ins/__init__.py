"""For follow-through, where a model answer does not suit a caller in the student's code."""
