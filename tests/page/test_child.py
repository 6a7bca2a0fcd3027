"""PDFs are read in child processes, which do not outlast the wish for them."""

import asyncio
import subprocess
import sys

import pytest
from pdfs import pdf

from hyperslice import SourceError
from hyperslice.core.threads import SerialThread, in_thread
from hyperslice.page.formats import child as process

SMALL = pdf([[(700, 10, "Fees rise in June.")]])
ENDLESS = "import sys; sys.stdin.buffer.read()"


@pytest.fixture
def children(monkeypatch):
    """The children that are started. They run `children.program` if that is set."""

    class Children(list):
        program = None

    def start(command, **options):
        started.append(
            subprocess.Popen([sys.executable, "-c", started.program] if started.program else command, **options)
        )
        return started[-1]

    started = Children()
    process._stop_idle()
    monkeypatch.setattr(process, "Popen", start)
    return started


def test_one_child_reads_many_and_is_replaced_if_it_dies(children):
    assert all("Fees rise" in process.read_document(SMALL, "a.pdf") for _ in range(3))
    children[0].kill()
    children[0].wait()
    assert ("Fees rise" in process.read_document(SMALL, "a.pdf"), len(children)) == (True, 2)


@pytest.mark.parametrize("run", [in_thread, SerialThread().call])
def test_an_abandoned_child_is_killed(children, run):
    async def leave():
        reading = asyncio.ensure_future(run(process.read_document, SMALL, "a.pdf"))
        while not children:
            await asyncio.sleep(0.01)
        reading.cancel()

    children.program = ENDLESS
    asyncio.run(leave())
    assert children[0].wait(60) != 0


@pytest.mark.parametrize(("program", "kind"), [(ENDLESS, "limit"), ("import os; os._exit(11)", "damaged")])
def test_a_pdf_that_never_ends_or_crashes_the_reader_fails_alone(children, monkeypatch, program, kind):
    monkeypatch.setattr(process, "MOST_SECONDS", 0.2 if kind == "limit" else 60)
    children.program = program
    with pytest.raises(SourceError) as caught:
        process.read_document(SMALL, "a.pdf")
    assert (caught.value.kind, children[0].poll() is None) == (kind, False)


def test_a_child_ends_with_its_parent_and_the_parent_never_loads_pdfium(children):
    process.read_document(SMALL, "a.pdf")
    children[0].stdin.close()
    assert children[0].wait(60) == 0
    process._stop_idle()
    code = "import sys, hyperslice; print(next(hyperslice.read('-'))['text'], 'pypdfium2' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], input=SMALL, capture_output=True).stdout
        == b"Fees rise in June. False\n"
    )
