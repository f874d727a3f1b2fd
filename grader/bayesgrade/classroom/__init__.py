"""The plugins for nbgrader. Instructors' config files name this package, so it cannot move."""
