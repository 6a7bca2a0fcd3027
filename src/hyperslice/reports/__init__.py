"""From results to text, Markdown, JSON, CSV, XML and HTML."""
