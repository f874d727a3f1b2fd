"""The bundled course's checks: a module for each exercise, and those with `_` that they share."""
