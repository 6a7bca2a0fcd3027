"""A site's own search: finding it, asking it, and reading its results."""
