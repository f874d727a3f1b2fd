"""An autograder for a university class on Bayesian methods."""
