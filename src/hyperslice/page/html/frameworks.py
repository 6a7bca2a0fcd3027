"""What frameworks leave for scripts to put in order, put in order: streamed segments, shadow roots and tabs."""

import re
from itertools import islice

from hyperslice.page.dom import Comment, DocumentFragment, Element, Node, Text

_PLACED = re.compile(r"""\$R([CRS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
_SEGMENT = re.compile(r"(.*)S:([0-9a-f]+)")
_DEEPEST_SHADOW, _MOST_TABS, _LEVELS_TO_PANELS = 12, 100, 3
_SHADOW = "template[shadowrootmode],template[shadowroot]"
_TAB = "[role=tab],[data-toggle=tab],[data-bs-toggle=tab]"


def place_segments(root: Element, templates: list[Element]) -> None:
    """React streams a late part of a page at its end, hidden, and marks the part's place with an empty template."""
    places = {name: template for template in templates if (name := template.attr("id"))}
    calls = (found for script in root.select("script") for found in _PLACED.findall(script.text))
    stated = dict((one, other) if call == "S" else (other, one) for call, one, other in calls)
    for segment in root.select('[id*="S:"]'):
        if not (parts := _SEGMENT.fullmatch(segment.attr("id") or "")):
            continue
        usual = (f"{parts[1]}{letter}:{parts[2]}" for letter in "BP")
        place = next((places.pop(one) for one in (stated.get(parts[0], ""), *usual) if one in places), None)
        if place is not None and place.parent is not None and segment not in place.ancestors:
            _remove_fallback(place)
            place.replace_with(*segment.children) if len(segment) else place.extract()
            segment.extract()


def _remove_fallback(place: Element) -> None:
    """It lies between the comments $? and /$."""
    if type(before := place.previous_sibling) is not Comment or not before.data.startswith("$"):
        return
    depth, fallback = 1, list[Node]()
    for node in place.next_siblings:
        if type(node) is Comment:
            depth += node.data.startswith("$") - (node.data == "/$")
        if not depth:
            for each in fallback:
                each.extract()
            return
        fallback.append(node)


def flatten_shadows(root: Element) -> None:
    """A host shows its shadow root, with its own children at their slots."""
    for _ in range(_DEEPEST_SHADOW):
        if not (templates := root.select(_SHADOW)):
            return
        for template in templates:
            if type(host := template.parent) is Element:
                _flatten(host, template)


def _flatten(host: Element, template: Element) -> None:
    template.extract()
    given: dict[str, list[Node]] = {}
    for child in list(host.children):
        given.setdefault((child.attr("slot") or "") if type(child) is Element else "", []).append(child)
        child.extract()
    for part in list(template.children):
        host.extend(list(part.children) if type(part) is DocumentFragment else [part])
    for slot in host.select("slot"):
        nodes = given.pop(slot.attr("name") or "", [])
        if any(type(node) is Element or (type(node) is Text and node.data.strip()) for node in nodes):
            slot.clear()
            slot.extend(nodes)
        slot.tag = "span"  # so that it is no slot of a shadow root further in


def label_tabs(root: Element, lists: list[Element]) -> None:
    """Move each tab's label to the head of its panel."""
    named = [tabs for one in lists if 0 < len(tabs := one.select(_TAB)) <= _MOST_TABS]
    panels = root.select("[role=tabpanel],.tab-pane") if named else []
    by_name = {name: one for one in panels for name in (one.attr("id"), f"for {one.attr('aria-labelledby')}") if name}
    for tabs in named:
        found = [_named_panel(tab, by_name) for tab in tabs]
        for tab, panel in zip(
            tabs, found if any(one is not None for one in found) else _panels_beside(tabs), strict=False
        ):
            if panel is not None and tab.parent is not None and panel not in tab.ancestors:
                _move_label(tab, panel)


def label_radio_tabs(first: Element) -> None:
    """Tabs without scripts: a box of labels for radio buttons, and then a box with as many panels."""
    bar = first.parent
    after = next((node for node in bar.next_siblings if type(node) is Element), None) if type(bar) is Element else None
    if bar is None or after is None:
        return
    labels, panels = ([child for child in box.children if type(child) is Element] for box in (bar, after))
    labels = [one for one in labels if one.tag != "input"]
    if (
        len(labels) == len(panels) > 1
        and all(one.tag == "label" for one in labels)
        and all(one.tag == "div" for one in panels)
    ):
        for label, panel in zip(labels, panels, strict=True):
            _move_label(label, panel)


def _named_panel(tab: Element, panels: dict[str, Element]) -> Element | None:
    targets = (tab.attr(name) or "" for name in ("aria-controls", "data-bs-target", "data-target", "href"))
    names = [*(target.rpartition("#")[2] for target in targets), f"for {tab.attr('id') or ''}"]
    return next((panels[name] for name in names if name in panels), None)


def _panels_beside(tabs: list[Element]) -> list[Element]:
    """The nearest run of sibling panels, if there is one for each tab."""
    for around in islice(tabs[0].ancestors, 1, 1 + _LEVELS_TO_PANELS):
        if type(around) is Element and (first := around.select_one("[role=tabpanel]")) is not None:
            run = [
                first,
                *(one for one in first.next_siblings if type(one) is Element and one.attr("role") == "tabpanel"),
            ]
            return run if len(run) == len(tabs) else []
    return []


def _move_label(tab: Element, panel: Element) -> None:
    label = " ".join(tab.text.split())
    if label and panel.text.strip() and not panel.text.lstrip().startswith(label):
        line, bold = Element("p"), Element("strong")
        bold.text = label
        line.append(bold)
        panel.insert(0, line)
    if label:
        tab.attrs["hidden"] = ""
