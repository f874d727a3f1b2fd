"""What staff make from a course: the handout, solutions, a Gradescope bundle and the audit."""
