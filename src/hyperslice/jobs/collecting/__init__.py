"""The parts of the `crawl` job."""
