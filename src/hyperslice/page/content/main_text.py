"""Choosing a page's own content from the evidence of that page alone.

Names and tags only hint at what a box is. A hinted box is dropped unless its text says otherwise. A page with one
dominant text is then narrowed to it; any other keeps all that is not furniture.
"""

import re
from collections import Counter
from collections.abc import Iterable

from hyperslice.page.blocks import Block, Box, Layout
from hyperslice.page.content.genre import SMALL_PAGE, genre_of
from hyperslice.page.content.hints import find_hints, heading_hint, is_declared
from hyperslice.page.content.small_print import small_print
from hyperslice.page.content.survey import Survey, holds, outwards
from hyperslice.page.dom import Element
from hyperslice.page.html.visibility import is_shown_when_wide, is_switched_off

OUTSIDE = "outside the content"

_SHORTEST_TEXT = 350  # characters of prose
_LONGEST_QUESTION = 1000  # a longer text with many comments is an article
_DOMINANT = 0.6  # the share of a page's prose that makes one text the whole content
_DOMINANT_IN_ARTICLE = 0.25  # the same, where the page calls itself an article
_FEW_WORDS, _SENTENCE, _ONE_LINE, _PARAGRAPH, _TWO_LINES = 10, 50, 60, 100, 120  # characters of prose
_SHORTEST_ARTICLE, _LONGEST_NOTICE = 80, 1500  # the same
_LONGEST_LABEL, _SHORT_TEXT, _LONGEST_SCRIPT_NOTICE, _LONGEST_CONSENT = 25, 300, 400, 600  # characters
_LONGEST_LEAD = 700  # characters between a title and its text; with more, the text only follows a list
_SMALL_PART, _LARGE_PART = 0.3, 0.4
_HALF_LINKS, _MOSTLY_LINKS, _LINK_LINE, _ALL_LINK = 0.5, 0.6, 0.75, 0.9  # shares of link text
_MANY_TEASERS = 4
_LONGEST_HEAD = 12  # blocks
_MANY_HEADINGS = 4
_PROSE_LIST_LINKS = 0.65
_NEAR_TITLE, _LONGEST_TEASER = 6, 4  # blocks
_SHORTEST_TEASER_LINK = 10
_FEW_LINKS = 0.3  # the share of link text under which a box can be prose

_ONLY_IN_STORIES = frozenset({"byline", "caption", "small print"})
_WORDY_FURNITURE = frozenset(
    {"consent", "dialog", "footer", "comments", "related", "sidebar", "sign-up", "signature", "reviews"}
)
_STRUCTURED = ("row", "code", "quote")
_CONSENT = re.compile(
    r"\b(?:we|site|website|sitio|situs)\b.{0,40}\b(?:uses?|utiliza|menggunakan) (?:\w+ ){0,2}cookies\b"
    r"|\butilizamos cookies|\bverwende[nt] cookies|\buses cookies to|\baccept (?:all )?cookies",
    re.IGNORECASE,
)
_SCRIPT_NOTICE = re.compile(r"javascript|browser", re.IGNORECASE)
_SENTENCE_END = tuple('.!?:;…。！？"”’)')


def choose_content(root: Element, layout: Layout, url: str) -> None:
    """Set `dropped` on every block that is not content."""
    if layout.blocks:
        _Chooser(root, layout, url).choose()


def _drop(blocks: Iterable[Block], reason: str) -> None:
    for block in blocks:
        block.dropped = block.dropped or reason


class _Chooser:
    def __init__(self, root: Element, layout: Layout, url: str) -> None:
        self.blocks = layout.blocks
        self.pictures = layout.pictures
        self.genre = genre_of(root, layout, url)
        self.hints = find_hints(layout.boxes)
        for box in [box for box, hint in self.hints.items() if hint == "signature"]:
            if self.genre == "manual" or (self.genre != "discussion" and self.blocks[box.start - 1].level):
                del self.hints[box]  # a function's, not a poster's
        if self.genre == "discussion":
            self.forget("comments")
        self.survey = Survey(root, layout, self.hints, is_article=self.genre == "article")
        if self.genre in ("published", "plain") and self.has_only_comments():
            self.genre = "discussion"
            self.forget("comments")
            self.survey = Survey(root, layout, self.hints, is_article=False)
        self.is_plain = self.genre == "plain"
        around = (box for box in outwards(self.survey.core) if self.survey.holds_title(box) or not self.survey.title)
        self.document = next((box for box in around if box.tag not in ("body", "html", "")), None)
        """The box that holds both the title and the main text, unless that is the whole page."""
        self.is_small = len(self.blocks) <= SMALL_PAGE

    def inside(self, box: Box) -> list[Block]:
        return self.blocks[box.start : box.end]

    def forget(self, reason: str) -> None:
        self.hints = {box: hint for box, hint in self.hints.items() if hint != reason}

    def has_only_comments(self) -> bool:
        """Comments need a text to be about. Without one before them, they are the answers or the post itself."""
        survey = self.survey
        comments = {
            index for box, hint in self.hints.items() if hint == "comments" for index in range(box.start, box.end)
        }
        prose = survey.block_prose
        if not comments or sum(prose[index] for index in comments) < _DOMINANT * survey.prose(survey.whole):
            return False
        return sum(prose[: min(index for index in comments if prose[index] or index == max(comments))]) < _ONE_LINE

    def choose(self) -> None:
        survey = self.survey
        self.clear_bodies()
        self.drop_furniture(story=False)
        if self.genre in ("manual", "plain"):
            self.drop_running_head()
        if self.genre != "manual":
            self.drop_announced()
        is_article = self.genre == "article"
        survey.recount([box for box, reason in self.hints.items() if is_article and reason in _ONLY_IN_STORIES])
        region = survey.region(self.document if is_article and self.document and survey.title else survey.main)
        narrow = self.has_one_text(region)
        if not narrow and holds(survey.main, region):
            region = survey.main
        elif self.is_plain and survey.title:
            region = next(box for box in outwards(region) if survey.holds_title(box))
        _drop(self.blocks[: region.start] + self.blocks[region.end :], OUTSIDE)
        story = narrow and not self.is_plain
        if story:
            self.drop_furniture(story=True)
            self.drop_captions()
            self.trim_story(region)
        else:
            self.trim_above_title(region)
            if self.genre != "manual":
                self.trim(region)
            if not self.is_small:
                _drop(small_print(survey, self.genre), "small print")
        if survey.title and survey.title.index < region.end:
            survey.title.dropped = "title" if story else None
        if not narrow:
            self.restore_bulk()
        self.keep_something()

    def drop_running_head(self) -> None:
        """A book's page has a few labels and links above its heading: in a table, or with the heading's words."""
        heading = next((block for block in self.blocks[:_LONGEST_HEAD] if block.level), None)
        if heading is None:
            return
        head = [box for box in outwards(self.blocks[0].box) if box.end <= heading.index]
        if head and self.survey.chars(head[-1]) < _SHORT_TEXT and len(head[-1].element.select("a[href]")) > 1:
            lines = self.inside(head[-1])
            if all(line.kind == "row" for line in lines) or any(line.text == heading.text for line in lines):
                _drop(lines, "navigation")

    def clear_bodies(self) -> None:
        """Nothing around the main text is furniture, whatever it is called. A page of comments is a discussion."""
        around: set[Box] = set()
        for body in self.survey.bodies:
            for box in outwards(body):
                if box in around:
                    break
                around.add(box)
        doubted = {self.hints.get(box) for box in around}
        if not doubted.isdisjoint(("consent", "dialog", "footer")) and self.survey.title:
            around = {box for box in around if self.survey.holds_title(box) or self.survey.prose(box) > _LONGEST_NOTICE}
        for box in around:
            if self.hints.pop(box, None) == "comments" and not self.survey.holds_title(box):
                self.genre = "discussion"
        if self.genre in ("published", "plain") and not self.is_small:
            replies = (self.survey.prose(box) for box, hint in self.hints.items() if hint == "comments")
            is_short = self.survey.body_prose < _LONGEST_QUESTION
            if is_short and max(replies, default=0) > _DOMINANT * self.survey.prose(self.survey.whole):
                self.genre = "discussion"
        if self.genre == "discussion":
            self.forget("comments")

    def has_one_text(self, region: Box) -> bool:
        """Whether the region is all the content. A wrong yes loses far more than a wrong no lets in."""
        survey = self.survey
        if self.genre not in ("article", "published", "plain"):
            return False
        teasers = sum(1 for block in self.inside(region) if block.level and block.link_chars and not block.dropped)
        if teasers > _MANY_TEASERS and (len(survey.bodies) > _MANY_TEASERS or survey.body_prose < _PARAGRAPH * teasers):
            return False
        around = survey.kept_prose(survey.main)
        if self.genre == "article":
            text = sum(len(block.text) for block in self.inside(survey.main) if not block.dropped)
            return survey.body_prose > max(
                _SHORTEST_ARTICLE, _DOMINANT_IN_ARTICLE * around, _DOMINANT_IN_ARTICLE / 3 * text
            )
        after = self.blocks[region.end : survey.main.end]
        if self.is_plain and any((block.level == 2 or block.kind == "code") and not block.dropped for block in after):
            return False  # a document with further sections
        if self.genre == "published" and survey.title and 0 < survey.core.start - survey.title.index < _NEAR_TITLE:
            around -= self.teaser_prose(region)
        if self.is_small or survey.body_prose < max(_SHORTEST_TEXT, _DOMINANT * around):
            return False
        if survey.prose(survey.core) < _LARGE_PART * survey.body_prose:
            return False  # many texts of a kind: cards, posts or sections
        above = self.blocks[survey.title.index if survey.title else region.start : region.start]
        return sum(len(block.text) for block in above if not block.dropped) < _LONGEST_LEAD

    def teaser_prose(self, region: Box) -> int:
        """How much of the prose beyond the region only describes a link: it is in a small box that opens with one."""
        total, main = 0, self.survey.main
        for block in self.blocks[main.start : region.start] + self.blocks[region.end : main.end]:
            if (prose := self.survey.block_prose[block.index]) and not block.dropped:
                small = (box for box in outwards(block.box) if box.end - box.start <= _LONGEST_TEASER)
                total += prose * any(self.blocks[box.start].link_chars > _SHORTEST_TEASER_LINK for box in small)
        return total

    def drop_furniture(self, *, story: bool) -> None:
        done = 0
        for box in sorted(self.hints, key=lambda box: box.start):
            reason = self.hints[box]
            if box.start >= done and (self.is_aside_from_story if story else self.is_furniture)(box, reason):
                _drop(self.inside(box), reason)
                done = box.end

    def is_furniture(self, box: Box, reason: str) -> bool:
        survey = self.survey
        if is_declared(box):
            return True
        if reason in _ONLY_IN_STORIES or (reason == "reviews" and self.genre != "product"):
            return False
        chars, prose, links = survey.chars(box), survey.prose(box), survey.link_share(box)
        if reason == "script notice":
            return chars < _LONGEST_SCRIPT_NOTICE and (
                not prose or any(_SCRIPT_NOTICE.search(b.text) for b in self.inside(box))
            )
        has_landmark = survey.main is not survey.whole
        in_landmark = has_landmark and holds(survey.main, box)
        if reason == "header":
            is_above = box.end <= survey.core.start and not survey.holds_title(box) and not in_landmark
            return is_above and (links > _FEW_LINKS or box.tag == "header")
        if survey.holds_title(box) and (links < _HALF_LINKS or 2 * chars > survey.chars(survey.main)):
            return False
        if self.genre == "manual" and reason == "sidebar" and prose and (in_landmark or not has_landmark):
            return links > _MOSTLY_LINKS
        if links < _FEW_LINKS and self.reads_as_content(box, reason, in_landmark):
            return False
        fills_landmark = in_landmark and chars > _LARGE_PART * survey.chars(survey.main)
        return not fills_landmark or reason in ("consent", "dialog", "footer", "comments", "reviews", "navigation")

    def reads_as_content(self, box: Box, reason: str, in_landmark: bool) -> bool:
        """Whether a box with few links is content in spite of its name: a menu of dishes, a note in a side box."""
        survey = self.survey
        prose = survey.prose(box)
        if (
            reason == "hidden"
            and survey.chars(box) < _SHORT_TEXT
            and self.genre != "manual"
            and is_switched_off(box.element)
        ):
            return False
        in_core = holds(survey.core, box)
        in_document = self.document is not None and holds(self.document, box)
        if self.genre == "manual" and (in_landmark or in_document):
            return reason != "footer" and not (reason == "consent" and box.element.select_one("button"))
        if reason == "sidebar" and self.genre == "discussion":
            return any(block.kind == "quote" for block in self.blocks[box.start : min(box.end, box.start + 3)])
        if reason not in _WORDY_FURNITURE and prose > _TWO_LINES and prose > _LARGE_PART * survey.chars(box):
            return True
        if reason in ("consent", "dialog") and any("cookies" in block.text for block in self.inside(box)[:5]):
            return False
        if box.tag in ("p", "table", "dl") and reason != "footer" and (in_core or in_landmark):
            return prose > 0 or box.tag != "p" or (in_core and self.is_sentence(self.blocks[box.start]))
        in_text = in_core and survey.core.tag != "body"
        in_text = in_text or ((in_landmark or in_document) and (self.is_small or self.is_plain) and box.tag != "aside")
        is_reply = reason == "comments" and (box.end - box.start > 1 or not in_core)
        is_form = reason in ("sign-up", "form") and box.element.select_one("input") is not None
        return (
            in_text
            and (prose > _FEW_WORDS or self.is_section(box))
            and not is_reply
            and not is_form
            and reason != "advertisement"
        )

    def is_aside_from_story(self, box: Box, reason: str) -> bool:
        if reason in ("header", "reviews", "script notice"):
            return False
        if reason == "hidden" and box.tag == "p" and is_shown_when_wide(box.element):
            return False
        figure = box.parent if box.tag == "figcaption" and box.parent else box
        if reason == "caption" and any(block.kind in ("row", "code") for block in self.inside(figure)[:3]):
            return False
        if reason == "caption" and any(block.kind in _STRUCTURED for block in self.inside(box)):
            return False
        if reason in ("sharing", "navigation", "consent") and holds(self.survey.core, box) and self.is_section(box):
            return False
        is_beside = not holds(self.survey.core, box) and reason in _ONLY_IN_STORIES
        return is_beside or reason in _WORDY_FURNITURE or self.survey.prose(box) < _SMALL_PART * self.survey.body_prose

    def drop_announced(self) -> None:
        """Drop the boxes whose own heading says what they are: You may also like, Leave a reply."""
        survey = self.survey
        for block in self.blocks:
            if block.level and not block.dropped and block is not survey.title:
                reason = heading_hint(block.text)
                if not reason or (reason == "reviews" and self.genre != "product"):
                    continue
                if reason == "comments" and self.genre == "discussion":
                    continue
                chosen = None
                for box in outwards(block.box):
                    if box.start < block.index - 1 or survey.holds_title(box):
                        break
                    if holds(box, survey.core) and self.genre != "product":
                        break
                    chosen = box
                _drop(self.inside(chosen) if chosen else [block], reason)

    def trim_above_title(self, region: Box) -> None:
        survey = self.survey
        if survey.title and survey.holds_title(region):
            above = self.blocks[region.start : survey.title.index]
            if not any(survey.block_prose[block.index] > _PARAGRAPH and not block.dropped for block in above):
                _drop(
                    (block for block in above if block.kind not in ("row", "code") and not self.is_sentence(block)),
                    OUTSIDE,
                )

    def trim(self, region: Box) -> None:
        """Drop the small change of a page that is not a story: buttons, cookie notices and repeats."""
        blocks = [block for block in self.inside(region) if not block.dropped and block.kind not in _STRUCTURED]
        counts = Counter([block.text for block in blocks])
        seen = set()
        for block in blocks:
            text = block.text
            if len(text) < _LONGEST_LABEL and block.link_chars > _ALL_LINK * len(text) and self.may_be_menu(block):
                block.dropped = "links"
            elif (
                "ookies" in text
                and len(text) < _LONGEST_CONSENT
                and _CONSENT.search(text)
                and not self.is_in_text(block)
            ):
                block.dropped = "consent"
            elif (
                counts[text] > 1
                and not self.is_plain
                and block.kind not in ("term", "definition")
                and not self.is_in_text(block)
            ):
                is_label = counts[text] > 2 and not block.level and not any(map(str.isdigit, text))
                if (text in seen) if len(text) > _LONGEST_LABEL else is_label:
                    block.dropped = "repeat"
                seen.add(text)

    def may_be_menu(self, block: Block) -> bool:
        if block.kind == "item" and self.document and self.survey.bodies and self.survey.main is self.survey.whole:
            return not self.document.start <= block.index < self.document.end
        return block.kind == "paragraph"

    def is_sentence(self, block: Block) -> bool:
        return block.box.tag in ("p", "li") and block.text.endswith(_SENTENCE_END)

    def is_section(self, box: Box) -> bool:
        """Whether it opens with a heading and ends with a sentence."""
        return self.blocks[box.start].level > 0 and self.is_sentence(self.blocks[box.end - 1])

    def is_in_text(self, block: Block) -> bool:
        """Whether it is one of the main text's own paragraphs or items."""
        core = self.survey.core
        return block.box.tag in ("p", "li") and core.start <= block.index < core.end and core.tag != "body"

    def drop_captions(self) -> None:
        """In a story told in p elements, a line in some other box that it shares with a picture is a caption."""
        core = self.survey.core
        if not any(block.box.tag == "p" for block in self.inside(core)):
            return
        for picture in self.pictures:
            frame = next(box for box in outwards(picture.box) if box.end > box.start)
            if frame.start == picture.index and frame.end - frame.start < 3 and not holds(frame, core):
                lines = [block for block in self.inside(frame) if block.kind == "paragraph" and block.box.tag != "p"]
                _drop((block for block in lines if len(block.text) < _SHORT_TEXT), "caption")

    def trim_story(self, region: Box) -> None:
        """Drop a story's links to other stories, and the labels before its first sentence and after its last."""
        blocks = [block for block in self.inside(region) if not block.dropped]
        levels = Counter(block.level for block in blocks if block.level and not block.link_chars)
        links = [
            block
            for block in blocks
            if block.link_chars > _LINK_LINE * len(block.text)
            and not self.belongs_to_story(block, levels)
            and block.kind not in _STRUCTURED
            and not block.text.startswith("http")
            and not (block.level and block.element.select_one('a[href^="#"]') is not None)
        ]
        if sum(len(block.text) for block in links) > sum(len(block.text) for block in blocks) / 4:
            return  # a list of links is what this story is
        _drop(links, "links")
        for from_end, edge in enumerate((blocks, blocks[::-1])):
            for block in edge:
                if not from_end and levels[block.level] > 1 and block is not self.survey.title:
                    break  # the first of the story's own headings
                if not block.dropped and not block.level:
                    if self.survey.block_prose[block.index] > _SENTENCE or block.kind in (*_STRUCTURED, "item", "term"):
                        break
                    if self.is_sentence(block) or (from_end and (block.box.tag == "p" or block.kind == "definition")):
                        break
                _drop([block], "label")

    def belongs_to_story(self, link: Block, levels: Counter[int]) -> bool:
        """Whether a line that is a link is one of the story's headings, or an item of a list that is mostly prose."""
        if link.kind != "item":
            return levels[link.level] >= _MANY_HEADINGS
        lists = [box for box in outwards(link.box) if box.tag in ("ul", "ol")]
        return bool(lists) and self.survey.link_share(lists[-1]) < _PROSE_LIST_LINKS

    def restore_bulk(self) -> None:
        """Where little is left of a large page, the names misled: a shop may call its whole grid related or a form."""
        if not self.is_small and sum(len(block.text) for block in self.blocks if not block.dropped) < _SHORT_TEXT:
            for block in self.blocks[self.survey.title.index if self.survey.title else 0 :]:
                if block.dropped in ("related", "form", "hidden", "sidebar", "advertisement", "reviews", "sign-up"):
                    block.dropped = None

    def keep_something(self) -> None:
        """A page that is all furniture, such as a site map, is its own content."""
        for reasons in (
            (),
            ("links", "label", "repeat", OUTSIDE),
            ("navigation", "sidebar", "header", "related", "form"),
        ):
            for block in self.blocks if reasons else ():
                if block.dropped in reasons:
                    block.dropped = None
            if any(not block.dropped and block is not self.survey.title for block in self.blocks):
                return
            if self.survey.title and reasons:
                return
