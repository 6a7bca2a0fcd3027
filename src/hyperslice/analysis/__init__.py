"""Features, readability, term weights, classifiers and profiles."""
