"""Reading PDFs and office files in child processes: their libraries cannot be interrupted, and may crash."""

import atexit
import os
import sys
import time
from collections import deque
from concurrent.futures import wait
from contextlib import suppress
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from typing import Literal

from hyperslice.core.errors import SourceError
from hyperslice.core.office import OfficeKind
from hyperslice.core.processes import SHIELDED, child_command, own_output, receive, send
from hyperslice.core.threads import is_abandoned, start_thread

_Kind = Literal["pdf"] | OfficeKind
_Question = tuple[bytes, str, _Kind]

MOST_SECONDS = 300
_POLL_SECONDS = 0.05
_MOST_IDLE, _LARGE_BYTES = 2, 2_000_000  # a child that has read a large file is not kept, for its memory's sake
_idle: deque[Popen[bytes]] = deque()


def read_document(body: bytes, url: str, kind: _Kind = "pdf") -> str:
    """The document as HTML. The child is killed as soon as nobody waits for it."""
    child, keep, deadline = _take_child(), False, time.monotonic() + MOST_SECONDS
    try:
        asked = start_thread(_ask, child, (body, url, kind))
        while not wait([asked], _POLL_SECONDS).done:
            if is_abandoned() or time.monotonic() > deadline:
                raise SourceError("limit", f"the {kind.upper()} was not read within the limit of {MOST_SECONDS} s", url)
        answer = asked.result()
        keep = len(_idle) < _MOST_IDLE and len(body) + len(str(answer)) < _LARGE_BYTES
    except (EOFError, OSError):
        raise SourceError("damaged", f"the {kind.upper()} reader crashed on it", url) from None
    finally:
        if keep:
            _idle.append(child)
        else:
            _stop(child)
    if isinstance(answer, SourceError):
        raise answer
    return answer


def _take_child() -> Popen[bytes]:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _stop(child)
        return child
    return Popen(child_command(__name__), stdin=PIPE, stdout=PIPE, stderr=DEVNULL, **SHIELDED)


def _ask(child: Popen[bytes], question: _Question) -> str | SourceError:
    assert child.stdin and child.stdout
    send(child.stdin, question)
    answer: str | SourceError = receive(child.stdout)
    return answer


def _stop(child: Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def _answer(body: bytes, url: str, kind: _Kind) -> str:
    if kind == "pdf":
        from hyperslice.page.formats.pdf.document import pdf_html

        return pdf_html(body, url)
    from hyperslice.page.formats.office import office_html

    return office_html(body, url, kind)


def serve() -> None:
    def listen() -> None:
        """Also while a document is being read, so that this process ends with its parent."""
        try:
            while True:
                questions.put(receive(sys.stdin.buffer))
        finally:
            os._exit(0)

    answers, questions = own_output(), SimpleQueue[_Question]()
    start_thread(listen)
    while True:
        try:
            send(answers, _answer(*questions.get()))
        except SourceError as error:
            send(answers, error)
