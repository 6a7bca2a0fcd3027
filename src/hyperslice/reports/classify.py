"""What `classify` prints."""

from collections.abc import Mapping, Sequence
from typing import Any

from hyperslice.reports.measures_facts import counted
from hyperslice.reports.sections import Section, render_sections

_MOST_MISTAKES = 20


def _method(result: Mapping[str, Any]) -> str:
    return f"the {result['classifier']} classifier with {result['weights']} weights"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def training_report(result: Mapping[str, Any], output: str) -> str:
    sentence = f"Trained {_method(result)} on {counted(result['pages'], 'page')}, and wrote {result['path']}"
    rows = [(label, str(pages)) for label, pages in result["classes"].items()]
    return render_sections("Model", [Section("", sentence, ("class", "pages"), rows)], output)


def evaluation_report(result: Mapping[str, Any], output: str) -> str:
    sentence = (
        f"Accuracy {_percent(result['accuracy'])}; mean over the classes {_percent(result['mean_class_accuracy'])}. "
        f"From {result['folds']} folds of {counted(result['pages'], 'page')}, by {_method(result)}."
    )
    classes = [
        (label, str(figures["pages"]), _percent(figures["accuracy"]), _percent(figures["precision"]))
        for label, figures in result["classes"].items()
    ]
    confusion = [(label, *map(str, row.values())) for label, row in result["confusion"].items()]
    sections = [
        Section("", sentence, ("class", "pages", "accuracy", "precision"), classes),
        Section(
            "Confusion", "A row is the true class, and a column the predicted.", ("", *result["classes"]), confusion
        ),
    ]
    if mistakes := [(mistake["label"], mistake["predicted"], mistake["url"]) for mistake in result["mistakes"]]:
        shown = mistakes if output == "html" else mistakes[:_MOST_MISTAKES]
        note = f"The first {len(shown)} of {len(mistakes)}; JSON and HTML list all." * (len(shown) < len(mistakes))
        sections.append(Section("Mistakes", note, ("class", "predicted", "page"), shown))
    return render_sections("Cross-validation", sections, output)


def label_row(record: Mapping[str, Any]) -> dict[str, Any]:
    scores = {f"score_{label}": score for label, score in sorted(record.get("scores", {}).items())}
    return {name: record.get(name) for name in ("url", "title", "label")} | scores | {"error": record.get("error")}


def labels_report(records: Sequence[Mapping[str, Any]], output: str) -> str:
    rows = [
        (record["label"], f"{record['scores'][record['label']]:.2f}", record["title"][:60], record["url"])
        for record in records
        if "error" not in record
    ]
    return render_sections("Labels", [Section(header=("label", "score", "title", "page"), rows=rows)], output) * bool(
        rows
    )
