"""The files of learning management systems: downloads, gradebooks and feedback."""
