"""`hyperslice classify`."""

import sys
from typing import Any

import click

from hyperslice.cli.batch import (
    FORMATS,
    SOURCE_HELP,
    print_result,
    run_batch,
    run_to_result,
    sources_argument,
)
from hyperslice.cli.flags import flags
from hyperslice.cli.shared import Command, format_option
from hyperslice.options.learning import EvaluateArguments, TrainArguments
from hyperslice.options.shared import BatchArguments

_LABELLED_HELP = (
    "LABELLED is a folder with one subfolder of pages for each class, or a CSV file with the columns 'source' and "
    "'label'. Each class needs at least 2 pages; 50 or more give a useful model."
)


@click.group("classify", short_help="Learn classes of pages, and label new ones.")
def command() -> None:
    """Learn classes of pages from examples, and label new pages.

    \b
    Examples:
      hyperslice classify evaluate pages/
      hyperslice classify train pages/ --out kinds.json
      hyperslice classify predict kinds.json https://example.org/page
    """


@command.command(
    cls=Command,
    short_help="Learn from labelled pages, and write a model.",
    help=f"""Learn from labelled pages, and write a model.

{_LABELLED_HELP}

\b
Examples:
  hyperslice classify train pages/ --out kinds.json
  hyperslice classify train labels.csv --out kinds.json --classifier gaussian
""",
)
@click.argument("labelled")
@format_option(*FORMATS)
@flags(TrainArguments)
def train(labelled: str, output: str, **options: Any) -> int:
    from hyperslice.api.classify import aclassify_train
    from hyperslice.reports.classify import training_report

    status, result = run_to_result(aclassify_train(labelled, **options))
    if result:
        print_result(result, output, training_report)
    return status


@command.command(
    cls=Command,
    short_help="Label pages with a model.",
    help=f"""Label pages with a model, in the order given.

{SOURCE_HELP}

\b
Examples:
  hyperslice classify predict kinds.json https://example.org/page
  hyperslice classify predict kinds.json crawl-folder/ --format jsonl
""",
)
@click.argument("model")
@sources_argument
@format_option(*FORMATS, "csv")
@flags(BatchArguments)
def predict(model: str, sources: tuple[str, ...], output: str, **options: Any) -> int:
    from hyperslice.api.classify import aclassify_predict
    from hyperslice.reports.classify import label_row, labels_report
    from hyperslice.reports.csv_output import CsvWriter
    from hyperslice.reports.read import json_line

    events = aclassify_predict(model, sources, **options)
    if output == "jsonl":
        return run_batch(events, lambda record: print(json_line(record)))
    if output == "csv":
        status = run_batch(events, (table := CsvWriter(sys.stdout, label_row)).write)
        table.flush()
        return status
    records: list[dict[str, Any]] = []
    status = run_batch(events, records.append)
    if output == "json":
        print("[\n" + ",\n".join(map(json_line, records)) + "\n]")
    else:
        sys.stdout.write(labels_report(records, output))
    return status


@command.command(
    cls=Command,
    short_help="Measure accuracy by cross-validation.",
    help=f"""Measure how well the classes can be learned: each page is labelled by a model of the other folds.

{_LABELLED_HELP}

\b
Examples:
  hyperslice classify evaluate pages/
  hyperslice classify evaluate labels.csv --folds 10 --weights analytic --format json
""",
)
@click.argument("labelled")
@format_option(*FORMATS)
@flags(EvaluateArguments)
def evaluate(labelled: str, output: str, **options: Any) -> int:
    from hyperslice.api.classify import aclassify_evaluate
    from hyperslice.reports.classify import evaluation_report

    status, result = run_to_result(aclassify_evaluate(labelled, **options))
    if result:
        print_result(result, output, evaluation_report)
    return status
