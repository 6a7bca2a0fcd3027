"""Small generated pages on three subjects, for the tests of classes and profiles."""

import random

SUBJECTS = {
    "football": "football goalkeeper striker penalty referee league stadium midfield offside tackle coach season",
    "phones": "phone battery screen camera android charger processor bluetooth pixel handset antenna firmware",
    "baking": "bread flour yeast oven dough crust sourdough butter knead pastry loaf sugar",
}
FILLER = "the people of this place said that it was a good day and they would come again with more time"
SLOGAN = "Zorbex Gazette brings you quality journalism from Zorbex Towers, supported by generous Zorbex readers."


def sentence(subject, rng):
    words = rng.choices(SUBJECTS[subject].split(), k=6) + rng.choices(FILLER.split(), k=9)
    rng.shuffle(words)
    return " ".join(words) + "."


def page(subject, number=0, *, template=False):
    """With `template`, it has a slogan that only a comparison with other pages shows not to be content."""
    rng = random.Random(f"{subject} {number}")
    body = "".join(f"<p>{sentence(subject, rng)} {sentence(subject, rng)}</p>" for _ in range(5))
    slogan = f"<p>{SLOGAN}</p>" * template
    return f'<!doctype html><html lang="en"><title>Story {number}</title><body>{slogan}{body}{slogan}'


def write_pages(folder, subject, count, **options):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{subject}{number}.html" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_text(page(subject, number, **options), encoding="utf-8")
    return paths


def subject_of(word):
    return next((subject for subject, words in SUBJECTS.items() if word.lower() in words.split()), None)
