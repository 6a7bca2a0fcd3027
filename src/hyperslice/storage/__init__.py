"""The cache, crawl folders and versioned files."""
