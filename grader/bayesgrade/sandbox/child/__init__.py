"""All that runs beside student code. It holds nothing secret, and is never trusted."""
