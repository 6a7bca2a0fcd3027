"""Measured pages as the `paginas` XML, which data/paginas.xsd describes."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hyperslice.measure.ordering import PROFILE, value_of
from hyperslice.text.words import printable

SCHEMA = Path(__file__).parent / "data" / "paginas.xsd"
OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<paginas>\n'
CLOSING = "</paginas>\n"

_GENERAL = {
    "dominio": "domain",
    "bytesTotal": "bytes",
    "bytesTexto": "text_bytes",
    "caracteres": "characters",
    "palabras": "words",
    "oraciones": "sentences",
    "polisilabas": "polysyllables",
    "silabas": "syllables",
}
_INDICATORS = {
    "local_links": "locales/cantidad",
    "external_links": "externos/cantidad",
    "media_area": "superficieMedios",
    "media_count": "cantidadMedios",
    "text_ratio": "bytesTexto/bytesTotal",
    "ari": "ARI",
    "smog": "SMOG",
    "fog": "GFI",
    "coleman_liau": "CLI",
    "flesch": "Flesh",
    "flesch_kincaid": "FleshKincaid",
    "szigriszt": "Szigriszt",
}
_NOT_XML = re.compile("[\ufffe\uffff]")


def page_xml(record: Mapping[str, Any], number: int) -> str:
    """One `pagina`. `number` is its place, for a record that has no rank."""
    page = _add(
        Element("paginas"),
        "pagina",
        orden=record.get("rank", number),
        ordenOriginal=record.get("original_rank", number),
        titulo=record.get("title") or "",
        url=record["url"],
        error=record.get("error") or record.get("unranked"),
    )
    if general := (record.get("general") or {}) | (record.get("counts") or {}):
        _add(SubElement(page, "general"), "resultado", **{name: general.get(key) for name, key in _GENERAL.items()})
    for tag, feature in (("descripcion", "description"), ("clasificacion", "classification")):
        if feature in record:
            _add_value(page, tag, record[feature])
    _add_media(page, "flash", record.get("media"))
    if "keywords" in record:
        _add_value(page, "keywords", record.get("keywords_text") or ", ".join(record["keywords"] or ()))
    if "language" in record:
        _add_value(page, "idioma", record["language"])
    _add_links(page, record.get("links"))
    _add_media(page, "imagenes", record.get("images"))
    if record.get("meta") is not None:
        tags = ({"nombre": tag["name"], "valor": tag["value"]} for tag in record["meta"])
        _add_numbered(SubElement(page, "meta"), "resultado", tags)
    if "indices" in record:
        values = record["indices"] | ({PROFILE: value_of(record, PROFILE)} if PROFILE in record else {})
        rows = (
            {"indicador": _INDICATORS.get(name, name), "valor": "" if v is None else v} for name, v in values.items()
        )
        _add_numbered(SubElement(page, "indices"), "indice", rows)
    indent(page, level=1)
    return f"  {tostring(page, encoding='unicode')}\n"


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    texts = {name: _NOT_XML.sub("", printable(str(value))) for name, value in attributes.items() if value is not None}
    return SubElement(parent, tag, texts)


def _add_numbered(parent: Element, tag: str, rows: Iterable[Mapping[str, object]]) -> None:
    for number, row in enumerate(rows, 1):
        _add(parent, tag, id=number, **row)


def _add_value(page: Element, tag: str, value: str | None) -> None:
    _add_numbered(SubElement(page, tag), "resultado", [{"valor": value}] if value else [])


def _add_media(page: Element, tag: str, media: Mapping[str, Any] | None) -> None:
    if media:
        parent = SubElement(page, tag)
        _add(parent, "resultado", cantidad=media["count"], superficie=media["area"])
        rows = ({"url": item["url"] or "", "ancho": item["width"], "alto": item["height"]} for item in media["items"])
        _add_numbered(SubElement(parent, "listado"), "item", rows)


def _add_links(page: Element, links: Mapping[str, Any] | None) -> None:
    if links:
        parent = SubElement(page, "links")
        _add(parent, "resultado", cantidad=links["count"], locales=links["local"], externos=links["external"])
        rows = ({"valor": item["url"], "titulo": item["title"] or ""} for item in links["items"])
        _add_numbered(SubElement(parent, "listado"), "item", rows)
