"""The search indexes that site generators write for their own scripts. They are read as data, and never run."""
