"""What students call from a notebook: `check` and `submit`."""
