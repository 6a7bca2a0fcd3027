"""The public functions, each a stream of events."""
