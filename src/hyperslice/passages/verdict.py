"""How likely it is that the passages shown hold an answer."""

from math import exp, log
from typing import Literal

from hyperslice.passages.features import expected_match
from hyperslice.passages.hits import Hit
from hyperslice.passages.ranker import Features, Ranker
from hyperslice.passages.scan import Coverage

Match = Literal["strong", "weak", "none"]
_LEADERS = 5
_ALL_WORDS = 0.99
_USUAL_LOG_SHARE = -0.5
_SMALL_SITE = 3000  # words


def verdict_features(shown: list[Hit], ranked: list[Hit], whole: Coverage, seen: int, words_read: int) -> Features:
    """`whole` counts the words that no page has held too, and `seen` is the marks of all pages.

    If little was read, it says less that a word was on no page, or that a few passages stand out.
    """
    leaders, much = shown[:_LEADERS], words_read / (_SMALL_SITE + words_read)
    missing = sum(share for i, share in enumerate(whole.shares) if not seen >> i & 1)
    odds = [exp(hit.score - ranked[0].score) for hit in ranked]
    features = {
        "start": 1.0,
        "little was read": 1 - much,
        "best score": shown[0].score / 10,
        "a few stand out": much * (log(sum(odds[: _LEADERS + 1]) / sum(odds)) - _USUAL_LOG_SHARE),
        "words in the best": whole[shown[0].with_headings],
        "words in a leader": max(whole[hit.with_headings] for hit in leaders),
        "words on their pages": max(hit.by_words["page"] for hit in leaders) * whole[seen],
        "words on no page": missing,
        "words on none of many pages": much * missing,
    }
    if "meaning" in shown[0].features:
        cosines = [hit.features["meaning"] for hit in leaders]
        matches = [hit.token_match or expected_match(hit) for hit in leaders]
        features |= {"best meaning": max(cosines), "meaning of the first": cosines[0], "word by word": max(matches)}
    return features


def judge(features: Features, length: float) -> tuple[Match, float]:
    """One model says whether the question belongs to the site at all, and another whether it is answered."""
    way = "meaning" if "best meaning" in features else "words"
    belongs, answered = (
        _chance(Ranker(f"{kind} by {way}", length).score(features)) for kind in ("belongs", "answered")
    )
    if way == "words":  # words alone cannot vouch for a part of the question that no page had
        answered = min(answered, 1 - features["words on no page"])
    # A model makes nothing of a name, but a passage that has every word cannot be beside the point.
    return (
        ("none", 0.0)
        if belongs < 0.5 and features["words in a leader"] < _ALL_WORDS
        else ("strong" if answered >= 0.5 else "weak", answered)
    )


def _chance(log_odds: float) -> float:
    return 1 / (1 + exp(-max(-30, log_odds)))
