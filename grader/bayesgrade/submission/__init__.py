"""From a student's files to the functions that they define."""
