"""All reading from outside: HTTP, robots.txt, pacing, files, archives, search engines and the browser."""
