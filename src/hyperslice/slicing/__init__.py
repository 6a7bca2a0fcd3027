"""The query language, exact slices and passage ranking."""
