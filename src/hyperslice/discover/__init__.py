"""Who knows where to look: a site's sitemaps, search indexes and search, and search engines."""
