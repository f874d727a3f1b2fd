"""Reading an instructor's existing assignments, from nbgrader's or otter's source notebooks."""
