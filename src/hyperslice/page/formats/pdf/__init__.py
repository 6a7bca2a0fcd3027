"""A PDF as HTML, by where its text stands on the page. Lengths without a unit are in ems."""
