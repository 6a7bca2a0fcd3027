"""SKOS and OWL, in RDF/XML, Turtle or N-Triples, through rdflib (the 'ontology' extra)."""

import logging
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hyperslice.core.errors import SourceError, import_extra

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_UP = {f"{_SKOS}broader", f"{_SKOS}broaderTransitive", f"{_SKOS}topConceptOf", f"{_RDFS}subClassOf", _TYPE}
_DOWN = {f"{_SKOS}narrower", f"{_SKOS}narrowerTransitive", f"{_SKOS}hasTopConcept", f"{_SKOS}member"}
_LABELS = {f"{_SKOS}prefLabel", f"{_SKOS}altLabel", f"{_RDFS}label"}
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def graph_paths(
    text: str, path: Path, language: str, is_wanted: Callable[[str], bool], *, is_xml: bool
) -> Iterator[list[str]]:
    """The shortest path from each wanted concept to each one below it."""
    graph, fault = _parse(text, path, is_xml)
    below, labels = defaultdict(set), defaultdict(set)
    for subject, predicate, value in graph:
        if str(predicate) in _UP and not str(value).startswith("http://www.w3.org/"):
            below[value].add(subject)
        elif str(predicate) in _DOWN:
            below[subject].add(value)
        elif str(predicate) in _LABELS and (getattr(value, "language", None) or language).split("-")[0] == language:
            labels[subject].add(" ".join(str(value).split()))

    def label_of(node: Any) -> str:
        from_address = _WORD_BREAK.sub(" ", unquote(re.split("[#/:]", node)[-1])) if ":" in node else ""
        return "|".join(sorted(labels[node])) or from_address

    for top in sorted(node for node in {*below, *labels} if is_wanted(label_of(node))):
        seen, pending = {top}, deque([(top, [label_of(top)])])
        while pending:
            node, trail = pending.popleft()
            yield trail
            pending.extend((child, [*trail, label_of(child)]) for child in sorted(below[node] - seen))
            seen |= below[node]
    if fault:
        raise fault


def _parse(text: str, path: Path, is_xml: bool) -> tuple[Any, SourceError | None]:
    """The graph as far as it could be read, and the fault that stopped it."""
    if is_xml and not re.search(r"<(\w+:)?RDF\b", text):
        raise SourceError("unsupported", "line 1: this XML is not RDF; save it as RDF/XML or Turtle", str(path))
    graph = import_extra("rdflib", "ontology", "Reading SKOS or OWL").Graph()
    logger = logging.getLogger("rdflib")
    if not logger.handlers:
        logger.addHandler(logging.NullHandler())  # it would print a traceback for each ill-typed literal
    try:
        text = re.sub(r"""\A(<\?xml[^>]*?)\s+encoding=["'][^"']*["']""", r"\1", text)  # it is decoded already
        graph.parse(data=text, format="xml" if is_xml else "turtle", publicID=path.resolve().as_uri())
    except Exception as error:  # rdflib's parsers raise whatever they run into, IndexError included
        place = re.search(r"at line (\d+)|:(\d+):\d+:", str(error))
        line = (place[1] or place[2]) if place else len(text.splitlines())
        return graph, SourceError("damaged", f"line {line}: not valid {'RDF/XML' if is_xml else 'Turtle'}", str(path))
    return graph, None
