"""Running student code in a confined process, and calling it from a trusted one."""
