"""What staff hand out or upload: the handout, worked solutions and a Gradescope bundle."""
