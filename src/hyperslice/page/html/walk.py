"""The one pass over a tree, which cuts its visible text into blocks.

This is the hot loop of every command. It keeps its own stack, and leaves all but the commonest elements to methods.
"""

import re
from collections.abc import Collection, Iterator

from hyperslice.core.memo import Memo
from hyperslice.page.blocks import Block, BlockKind, Box, Cell, Layout
from hyperslice.page.dom import CData, Element, Node, Text
from hyperslice.page.html import maths
from hyperslice.page.html.code import code_text, is_gutter_beside_code, is_listing, is_multiline_code
from hyperslice.page.html.tables import icon_label, is_bold_row, is_data_table, is_header_row
from hyperslice.page.html.visibility import Styles, is_part_of_panel, is_unseen, read_styles

LINE_BREAK = "\u2028"
"""The piece that stands for a br element."""

# What the walk does with an element. Those up to _MARK are inline.
_INLINE, _LINK, _MARK, _BOX, _SKIP, _SPECIAL, _SPACED, _CELL, _ROW = range(9)

_BOXES = (
    "address article aside blockquote body caption center dd details dir div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hgroup html legend li main menu nav ol p search section summary tbody tfoot thead ul"
)
_SKIPPED = (
    "audio canvas datalist embed frameset head iframe link map meta noembed noframes rp rt rtc select source "
    "style svg textarea title track video"
)
_SPECIALS = (
    "amp-img br button code dialog hr img input listing math noscript plaintext pre script sub sup table td template "
    "th tr xmp"
)
_ROLES = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em"), "emphasis"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
    **dict.fromkeys(("del", "s", "strike"), "struck"),
    "q": "quoted",
}
_ACTIONS = {
    "a": _LINK,
    **dict.fromkeys(_ROLES, _MARK),
    **dict.fromkeys(_BOXES.split(), _BOX),
    **dict.fromkeys(_SKIPPED.split(), _SKIP),
    **dict.fromkeys(_SPECIALS.split(), _SPECIAL),
}
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_KINDS: dict[str, BlockKind] = {
    **dict.fromkeys(_LEVELS, "heading"),
    "li": "item",
    "dt": "term",
    "dd": "definition",
    "blockquote": "quote",
    "caption": "caption",
    "figcaption": "caption",
}
_PERMALINK_SIGNS = frozenset({"¶", "#", "§", "🔗", "⚓", "\u200b", "∞"})
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\ue000-\uf8ff]")
_DRAWN_TEXT = re.compile(r"(?:^| )(?:(latex|math|tex)|emoji|wp-smiley)(?: |$)")
_NOT_BOLD = re.compile(r"font-weight:\s*(?:normal|400)")
_LONGEST_HEADING = 400
_LONGEST_CONTEXT = 1000
_LONGEST_FLAT_CELL = 60  # characters; a few words in each of two paragraphs read as well on one line
_SHORTEST_PARAGRAPH = 40


def without_invisibles(text: str) -> str:
    """Without soft hyphens, control codes, icon glyphs and the like. Joiners are spelling, and stay."""
    return _INVISIBLE.sub("", text)


def tidy(text: str) -> str:
    """One line, with single spaces."""
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def walk(
    root: Element, *, xml: bool = False, styles: Styles | None = None, skipped: Collection[Element] = ()
) -> Layout:
    """The blocks of an element and all inside it, but for the boxes that are `skipped`."""
    walker = _Walker(root, xml, styles or (Styles() if xml else read_styles(root)))
    walker.run(skipped)
    return walker.layout


class _Walker:
    def __init__(self, root: Element, xml: bool, styles: Styles) -> None:
        self.layout = Layout()
        self.root = root
        self.xml = xml
        self.styles = styles
        self.pieces = self.layout.pieces
        self.blocks = self.layout.blocks
        self.box = Box(root, "", None, "paragraph", "", 0)
        self.start = 0  # the first piece of the block being gathered
        self.anchor: str | None = None
        self.block_anchor: str | None = None  # the anchor when that block's text began, if it has changed since
        self.link_start = -1  # the first piece of the open link that is not yet counted
        self.link_chars = 0
        self.has_image = False
        self.row: list[Cell] | None = None  # the cells so far of the open row of a data table
        self.cell_parts = 0  # the paragraphs and items of its open cell
        self.is_shaped = False  # one of its cells has more than a line can hold
        self.is_data: dict[Box, bool] = {}
        self.listings: dict[int, str] = {}  # the code in the open row, by its piece
        self.terms: list[Block] = []
        self.terms_of: dict[Box | None, str] = {}

    def run(self, skipped: Collection[Element]) -> None:
        pieces, blocks, boxes = self.pieces, self.blocks, self.layout.boxes
        styled = self.styles.hidden | self.styles.block | self.styles.preformatted
        notable = styled.union(self.root.select("[id]"), (self.root,))
        unseen, actions, xml = Memo(is_unseen), _ACTIONS, self.xml  # pages repeat their classes
        stack: list[tuple[Iterator[Node], int, Element, int]] = []
        children: Iterator[Node] = iter((self.root,))
        closed_at = -1  # where the last inline element ended
        while True:
            for node in children:
                if type(node) is Text:
                    data = node.data
                    if not data.isspace() or len(pieces) > self.start:
                        pieces.append(data)
                    continue
                if type(node) is not Element:
                    if type(node) is CData:
                        pieces.append(node.data)
                    continue
                tag = node.tag
                action = self.xml_action(node, stack[-1][1] if stack else _BOX) if xml else actions.get(tag, _INLINE)
                if action == _SKIP or ((classes := node.attr("class")) and unseen[classes]):
                    continue
                anchor = None
                if node in notable:
                    if node in styled and (action := self.restyled(node, action)) == _SKIP:
                        continue
                    anchor = node.attr("id")
                if action == _SPECIAL and (action := self.special(node, tag)) == _SKIP:
                    continue
                first = len(pieces)
                if action == _INLINE and "-" in tag and first == self.start and self.holds_boxes(node):
                    action = _BOX
                if action == _BOX:
                    if self.row is not None:
                        pieces.append(LINE_BREAK)
                        self.cell_parts += tag in ("p", "li", "dd")
                        action = _SPACED
                    else:
                        if first > self.start:
                            self.end_block()
                        if node in skipped or (not len(node) and not anchor and tag == "div"):
                            continue
                        box = self.box
                        box = self.box = Box(node, tag, box, box.kind, box.context, len(blocks), 0, classes, anchor)
                        if tag in _KINDS and not xml:
                            box.kind = _KINDS[tag]
                            if tag == "dd" or tag == "dt":
                                self.open_definition_part(box)
                        elif tag == "section" and box.kind == "item":  # the list only arranges the page
                            box.kind = "paragraph"
                elif action <= _LINK:
                    if closed_at == first > self.start and (classes or action == _LINK or tag == "span"):
                        self.part_from_neighbour(node)
                        first = len(pieces)
                    if action == _LINK:
                        href = node.attr("href")
                        if href is None:
                            anchor = anchor or node.attr("name")
                            action = _INLINE
                        elif "#" in href and self.box.kind != "paragraph" and node.text.strip() in _PERMALINK_SIGNS:
                            self.anchor = anchor or self.anchor
                            continue
                        elif self.link_start < 0:
                            self.link_start = first
                if anchor:
                    if first > self.start and self.block_anchor is None and self.box.kind != "heading":
                        self.block_anchor = self.anchor
                    self.anchor = anchor
                if len(node) == 1 and type(only := node[0]) is Text and action <= _BOX and (data := only.data).strip():
                    pieces.append(data)  # most elements hold one text, and need no place on the stack
                    if action == _BOX:
                        self.end_block()
                        box.end = end = len(blocks)
                        if end > box.start:
                            boxes.append(box)
                        self.box = box.parent or box
                    elif action == _MARK:
                        self.close_mark(node, first)
                    else:
                        closed_at = first + 1
                        if action == _LINK:
                            self.close_link(node, first)
                    continue
                stack.append((children, action, node, first))
                children = iter(node)
                break
            else:
                if not stack:
                    break
                children, action, element, first = stack.pop()
                if action == _BOX:
                    if len(pieces) > self.start:
                        self.end_block()
                    box = self.box
                    box.end = end = len(blocks)
                    if end > box.start:
                        boxes.append(box)
                    self.box = box.parent or box
                elif action == _INLINE:
                    closed_at = len(pieces)
                elif action == _LINK:
                    closed_at = len(pieces)
                    self.close_link(element, first)
                else:
                    self.close_other(element, action, first)
        self.end_block()
        self.box.end = len(blocks)
        boxes.append(self.box)

    def close_link(self, element: Element, first: int) -> None:
        pieces, start = self.pieces, self.link_start
        end = len(pieces)
        if 0 <= start < end:
            text = (pieces[start] if start + 1 == end else "".join(pieces[start:])).strip()
            self.link_chars += len(text if "  " not in text and text.isprintable() else " ".join(text.split()))
        self.link_start = -1
        self.layout.marks.append((first, end, "link", element))

    def close_other(self, element: Element, action: int, first: int) -> None:
        if action == _MARK:
            self.close_mark(element, first)
        elif action == _SPACED:
            self.pieces.append(LINE_BREAK)
        elif action == _CELL and self.row is not None:
            if len(self.pieces) - first < 3 and len(element) and not "".join(self.pieces[first:]).strip():
                self.pieces.append(icon_label(element))
            self.row.append((first, len(self.pieces), element))
            self.is_shaped |= (
                self.cell_parts > 1 and sum(len(piece.strip()) for piece in self.pieces[first:]) > _LONGEST_FLAT_CELL
            )
            self.cell_parts = 0
            self.pieces.append(" ")
        elif action == _ROW:
            self.end_row()

    def end_block(self) -> None:
        pieces, start, box = self.pieces, self.start, self.box
        end = self.start = len(pieces)
        text = (pieces[start] if start + 1 == end else "".join(pieces[start:])).strip()
        if "  " in text or not text.isprintable():  # of all white space, only the plain space is printable
            text = tidy(text)
        if self.link_start >= 0:
            self.link_chars += len(" ".join("".join(pieces[self.link_start :]).split()))
            self.link_start = end
        if text:
            anchor = self.block_anchor or self.anchor
            block = Block(len(self.blocks), box.kind, text, self.link_chars, anchor, box.context, box, start, end)
            self.blocks.append(block)
            if box.kind == "heading":
                self.rank_heading(block)
            elif box.kind == "term":
                self.terms.append(block)
        elif self.has_image:
            self.layout.pictures.append(Block(len(self.blocks), "paragraph", "", 0, None, "", box, start, end))
        self.link_chars = 0
        self.block_anchor = None
        self.has_image = False

    def rank_heading(self, block: Block) -> None:
        box = block.box
        while box.tag not in _LEVELS and box.parent:
            box = box.parent
        if len(block.text) > _LONGEST_HEADING or block.index > box.start + 1:
            block.kind = "paragraph"  # the text that follows a heading whose end tag is missing
        else:
            block.level = _LEVELS[box.tag]

    def open_definition_part(self, box: Box) -> None:
        """Give a definition its terms as context, or begin a new run of terms."""
        if box.tag == "dt":
            if self.blocks and self.blocks[-1].box.parent is not box.parent:
                self.terms = []
            return
        if terms := self.terms:
            # In an index, whose terms are many or are links, only the last has this definition.
            is_index = len(terms) > 6 or 2 * terms[-1].link_chars > len(terms[-1].text)
            texts = [term.text for term in terms[-1 if is_index else -3 :]]
            self.terms_of[box.parent] = "; ".join(texts)[:_LONGEST_CONTEXT]
            self.terms = []
        box.context = self.terms_of.get(box.parent, box.context)

    def close_mark(self, element: Element, first: int) -> None:
        pieces = self.pieces
        if first == len(pieces):
            return
        role = _ROLES[element.tag]
        if role == "strong" and _NOT_BOLD.search(element.attr("style") or ""):
            return  # Google Docs wraps all that is pasted from it in such an element
        if role != "quoted":
            self.layout.marks.append((first, len(pieces), role, element))
            if role == "struck" and self.is_replaced(element):
                pieces.append(" ")
        elif first >= self.start and pieces[first].strip()[:1] not in "\"'“‘«„":
            pieces[first] = f"“{pieces[first]}"
            pieces.append("”")

    @staticmethod
    def is_replaced(struck: Element) -> bool:
        """Whether a new word or price follows it at once, as in <del>30</del><ins>40</ins>."""
        after = struck.next_sibling
        return type(after) is Element or (type(after) is Text and after.data[:1] in tuple("0123456789$€£"))

    def part_from_neighbour(self, element: Element) -> None:
        """Elements that touch, as in <a>Home</a><a>News</a>, are set apart by a style sheet if a new word begins."""
        last = self.pieces[-1][-1:]
        if (
            last in (".", "!", "?", "。")
            and element.tag == "span"
            and self.box.tag in ("div", "article", "section", "main")
        ):
            text = element.text  # whole sentences that touch are paragraphs
            if len(text) > _SHORTEST_PARAGRAPH and (text[0].isupper() or last == "。") and self.row is None:
                self.end_block()
        elif (last.islower() or last.isdigit()) and len(element) < 4 and (element.tag == "a" or element.attr("class")):
            first = element.text[:1]
            if (first.isupper() or first in ("$", "€", "£")) and element.closest("code") is None:
                self.pieces.append(" ")

    @staticmethod
    def holds_boxes(element: Element) -> bool:
        return any(type(child) is Element and _ACTIONS.get(child.tag) == _BOX for child in element)

    def xml_action(self, element: Element, parent_action: int) -> int:
        """XML says nothing of layout: an element is inline if it stands beside text."""
        if parent_action == _INLINE:
            return _INLINE
        after = element.next_sibling
        if element != self.root and type(after) is Text and not after.data.isspace():
            return _INLINE
        return _INLINE if len(self.pieces) > self.start else _BOX

    def restyled(self, element: Element, action: int) -> int:
        if element in self.styles.hidden:
            return _SKIP
        if (
            element in self.styles.preformatted
            and (action != _SPECIAL or element.tag == "code")
            and is_multiline_code(element, True)
        ):
            self.add_code(element)
            return _SKIP
        return _BOX if action == _INLINE and element in self.styles.block else action

    def special(self, element: Element, tag: str) -> int:
        """Deal with an element that needs more than its tag to be understood, and say how the walk goes on."""
        if tag in ("img", "amp-img"):
            self.add_image(element)
        elif tag == "code":
            if len(self.pieces) > self.start or self.row is not None or not is_multiline_code(element, False):
                return _MARK
            self.add_code(element)
        elif tag == "input":
            if (
                self.box.kind in ("item", "row")
                and element.attr("type") == "checkbox"
                and not element.attr("name")
                and not element.attr("id")
            ):
                self.pieces.append("☐" if element.attr("checked") is None else "☑")
        elif tag == "br":
            self.line_break()
        elif tag in ("td", "th"):
            return _BOX if self.row is None else _CELL if element.parent == self.box.element else _SPACED
        elif tag == "tr":
            return self.open_row(element)
        elif tag == "table":
            return self.open_table(element)
        elif tag in ("pre", "xmp", "listing", "plaintext"):
            if not is_gutter_beside_code(element):
                self.add_code(element)
        elif tag in ("sup", "sub"):
            return self.add_script(element, tag)
        elif tag == "math":
            tex = maths.tex_source(element)
            self.add_marked(tex or maths.linear_formula(element), "tex" if tex else "formula", element)
        elif tag == "script":
            if (element.attr("type") or "").startswith("math/tex"):
                self.add_marked(tidy(element.text), "tex", element)
        elif tag == "hr":
            if self.row is None:
                self.end_block()
        else:
            return self.optional_part(element, tag)
        return _SKIP

    def optional_part(self, element: Element, tag: str) -> int:
        """Elements whose text is only sometimes there to be read."""
        if tag == "noscript":
            if len(self.pieces) > self.start and element.select_one("img") is None and not self.holds_boxes(element):
                return _SKIP  # a notice in the middle of a sentence
            text = element.text.strip()
            return _INLINE if not text else _SKIP if text.startswith("<") else _BOX  # markup that was saved as text
        if tag == "button":
            text = element.text.strip()
            is_label = self.box.kind in ("heading", "term") or self.row is not None or len(text) > 40
            if not is_label and element.attr("aria-expanded") and is_part_of_panel(element):
                return _BOX
            after = element.next_sibling
            in_sentence = len(self.pieces) > self.start and type(after) is Text and not after.data.isspace()
            return _INLINE if is_label or in_sentence or text.endswith("?") else _SKIP
        return _BOX if tag == "dialog" and element.attr("open") is not None else _SKIP

    def add_image(self, element: Element) -> None:
        """An emoji or a formula that is drawn as a picture is text."""
        classes = element.attr("class")
        drawn = _DRAWN_TEXT.search(classes) if classes else None
        if drawn and (alt := tidy(element.attr("alt") or "")):
            self.add_marked(alt.strip("$") if drawn[1] else alt, "tex" if drawn[1] else "emoji", element)
        else:
            self.add_marked("", "image", element)
            self.has_image = True

    def add_marked(self, text: str, role: str, element: Element) -> None:
        self.layout.marks.append((len(self.pieces), len(self.pieces) + 1, role, element))
        self.pieces.append(text)

    def line_break(self) -> None:
        """Two in a row end a paragraph."""
        pieces = self.pieces
        last = len(pieces) - 1
        if last > self.start and pieces[last] != LINE_BREAK and pieces[last].isspace():
            last -= 1
        if last < self.start:
            return
        if pieces[last] == LINE_BREAK and self.row is None and self.box.kind != "heading":
            self.end_block()
        else:
            pieces.append(LINE_BREAK)

    def add_script(self, element: Element, tag: str) -> int:
        """A superscript or subscript, written so that it does not run into the word before it."""
        if element.select_one("img,math,div,p") is not None or len(self.pieces) == self.start:
            return _INLINE
        text, before = element.text, self.pieces[-1][-1:]
        link = element.select_one("a[href]")
        after = element.next_sibling
        if link is not None or (self.link_start == len(self.pieces) and tag == "sup"):
            if not text.strip().isalnum():
                return _INLINE
            self.add_marked(f"[{text.strip()}]", "link" if link else "note", link or element)
        elif type(after) is Text and after.data in ("/", "⁄"):  # a fraction's numerator
            self.pieces.append(f" {text}" if before.isdigit() else text)
        else:
            self.pieces.append((maths.superscript if tag == "sup" else maths.subscript)(text, before))
        return _SKIP

    def add_code(self, element: Element) -> None:
        text = without_invisibles(code_text(element, self.styles.hidden))
        if self.row is not None:
            self.pieces.append(LINE_BREAK)
            self.add_marked(text, "code", element)
            self.is_shaped |= "\n" in text
            self.listings[len(self.pieces) - 1] = text
            self.pieces.append(LINE_BREAK)
            return
        self.end_block()
        self.anchor = element.attr("id") or self.anchor
        if text.strip():
            index, first = len(self.blocks), len(self.pieces)
            box = Box(element, "pre", self.box, "code", self.box.context, index, index + 1)
            self.pieces.append(text)
            self.start = first + 1
            if self.link_start >= 0:
                self.link_start = self.start
            self.blocks.append(Block(index, "code", text, 0, self.anchor, box.context, box, first, first + 1))
            self.layout.boxes.append(box)

    def open_table(self, element: Element) -> int:
        if is_listing(element):
            self.add_code(element)
            return _SKIP
        return _BOX

    def open_row(self, element: Element) -> int:
        if self.row is not None:
            return _SPACED
        table = table_of(self.box)
        if table not in self.is_data:
            self.is_data[table] = table.tag != "table" or is_data_table(table.element)
        if not self.is_data[table]:
            return _BOX
        self.end_block()
        header = self.layout.headers.get(table)
        context = header.text[:_LONGEST_CONTEXT] if header else self.box.context
        self.box = Box(element, "tr", self.box, "row", context, len(self.blocks), 0, element.attr("class"))
        self.row = []
        return _ROW

    def cell_lines(self, first: int, end: int, listings: dict[int, str]) -> str:
        lines, start = [], first
        for index in [*(index for index in range(first, end) if index in listings), end]:
            lines += [
                *map(tidy, "".join(self.pieces[start:index]).split(LINE_BREAK)),
                listings.get(index, "") * (index < end),
            ]
            start = index + 1
        return "\n".join(filter(None, lines))

    def end_row(self) -> None:
        box, cells, pieces = self.box, self.row or [], self.pieces
        parent = box.parent or box
        is_shaped, listings = self.is_shaped, self.listings
        self.row, self.is_shaped, self.listings, self.cell_parts = None, False, {}, 0
        self.layout.cells[box] = cells
        self.end_block()
        box.end = len(self.blocks)
        self.box = parent
        if box.end == box.start:
            return
        self.layout.boxes.append(box)
        block, table = self.blocks[-1], table_of(parent)
        if not cells:
            block.kind = "paragraph"
            return
        if is_shaped:
            self.layout.shaped.add(box)
            block.text = " | ".join([self.cell_lines(first, end, listings) for first, end, _ in cells]).strip()
        else:
            block.text = " | ".join([tidy("".join(pieces[first:end])) for first, end, _ in cells]).strip()
        header = self.layout.headers.get(table)
        elements = [cell for _, _, cell in cells]
        at_top = block.index - table.start < 3 if header is None else header.index == block.index - 1
        if at_top and (parent.tag == "thead" or is_header_row(elements) or (header is None and is_bold_row(elements))):
            follows_data = header is None and block.index > table.start and self.blocks[-2].kind == "row"
            if not follows_data and (header is None or len(cells) >= len(self.layout.cells[header.box])):
                self.layout.headers[table] = block
                block.context = table.context


def table_of(box: Box) -> Box:
    """The table that a row's parent box stands for."""
    return box.parent if box.parent and box.tag in ("thead", "tbody", "tfoot") else box
