"""From a student's files to their reports, in this process or on workers."""
