"""From a student's functions to a report: checks, follow-through, diagnosis and self-checks."""
