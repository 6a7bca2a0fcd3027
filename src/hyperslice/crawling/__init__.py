"""Frontiers, link orders and the crawl loop."""
