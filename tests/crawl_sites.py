"""Pages and sites for the tests of `crawl`."""

import random

SYLLABLES = [consonant + vowel for consonant in "bdfklmnprstv" for vowel in "aeiou"]


def prose(seed, words=30):
    """Made-up words, the same for the same seed."""
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices(SYLLABLES, k=4)) for _ in range(words)) + "."


def page(text, *links, title="A page", head=""):
    """A link is an address, or an address and its text."""
    pairs = [(link, "more") if isinstance(link, str) else link for link in links]
    listed = " ".join(f'<p><a href="{url}">{name}</a></p>' for url, name in pairs)
    return f'<!doctype html><html lang="en"><title>{title}</title>{head}<main><p>{text}</p></main><nav>{listed}</nav>'


def tree(size, seed=""):
    """Routes for / and /p/1 to /p/(size - 1), each with three below it and the site's notice."""
    notice = "<div>The harbour office is open on weekdays, and answers letters within a month.</div>"
    return {
        f"/p/{n}" if n else "/": f'<!doctype html><html lang="en"><title>Page {n}</title>{notice}'
        f"<div><h1>{prose((seed, n), 3)}</h1><p>{prose((n, seed))}</p><p>{prose((n, seed, 2))}</p></div>"
        + "".join(f'<a href="/p/{below}">below</a> ' for below in range(3 * n + 1, min(size, 3 * n + 4)))
        for n in range(size)
    }


def redirect(target):
    return lambda request: request.reply("", 302, Location=target)


def pages_asked(site):
    return [path for path in site.paths if path not in ("/robots.txt", "/sitemap.xml")]
