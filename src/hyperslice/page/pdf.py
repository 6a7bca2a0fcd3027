"""A PDF's text as HTML: a section for each page, with paragraphs and headings."""

import html
import threading

import pypdfium2

from hyperslice.core.errors import SourceError

_PDFIUM = threading.Lock()  # the library has global state, so one thread at a time may call it


def pdf_html(body: bytes, url: str) -> str:
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(body)
        except pypdfium2.PdfiumError as error:
            raise SourceError("damaged", "the PDF is damaged", url) from error
        try:
            texts = [page.get_textpage().get_text_range() for page in document]
        finally:
            document.close()
    return "".join(f'<section id="page={n}"><p>{html.escape(text)}</p></section>' for n, text in enumerate(texts, 1))
