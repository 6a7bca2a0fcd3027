"""The options of the `classify` and `profile` commands."""

from collections.abc import Iterable
from typing import Annotated, Literal, TypeAlias, TypedDict

from hyperslice.options.fields import File, Option
from hyperslice.options.shared import BatchArguments, Weights

DAYS = 14.0
CLASSIFIERS = ("linear", "gaussian", "gaussian-published")
Days: TypeAlias = float | Literal["same"] | None


class MethodArguments(BatchArguments, total=False):
    weights: Weights
    classifier: Annotated[str, Option("The linear one is the most accurate.", "linear", choices=CLASSIFIERS)]


class TrainArguments(MethodArguments):
    out: Annotated[File, Option("The model file to write.", required=True, metavar="MODEL")]


class EvaluateArguments(MethodArguments, total=False):
    folds: Annotated[int, Option("Parts to deal the pages into.", 5, least=2)]


class ProfileArguments(TypedDict, total=False):
    profile: Annotated[File | None, Option("The profile.", usual="the one in your data folder", metavar="FILE")]


class BuildArguments(ProfileArguments, BatchArguments, total=False):
    browser: Annotated[
        File | Iterable[File],
        Option(
            "Read the history of firefox, chrome, chromium, edge, brave, vivaldi or opera, "
            "or that in a file or folder.",
            (),
            many=True,
            metavar="NAME|PATH",
        ),
    ]
    days: Annotated[
        Days,
        Option(
            "How long a page counts. The profile remembers this.",
            "same",
            usual=DAYS,
            above=0,
            unlimited=True,
            metavar="N|none",
        ),
    ]
    semantic: Annotated[
        bool | str | None, Option("Group pages by meaning as well as by words.", usual="on, if the model can be had")
    ]
    allow_private: Annotated[bool, Option("Also fetch the private hosts in a history or in bookmarks.", False)]


class ShowArguments(ProfileArguments, total=False):
    count: Annotated[int, Option("Terms to list.", 30, least=1)]


class ForgetArguments(ProfileArguments, total=False):
    terms: Annotated[str | Iterable[str], Option("Words, each removed in all its forms.", (), many=True, cli=False)]
    sites: Annotated[
        str | Iterable[str],
        Option("Forget this site, with its subdomains.", (), many=True, flag="--site", metavar="DOMAIN"),
    ]
    everything: Annotated[bool, Option("Delete the profile.", False, flag="--all")]
    undo: Annotated[bool, Option("Let these words and sites be learned again.", False)]
