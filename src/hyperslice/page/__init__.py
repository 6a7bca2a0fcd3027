"""From bytes to a Page; its main content, its site's template, and its Markdown."""
