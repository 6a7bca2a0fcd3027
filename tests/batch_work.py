"""Work for batches, in a module that worker processes can import."""

import os
import signal
import time


def text_and_process(page):
    return {"url": page.url, "text": page.text(), "process": os.getpid()}


def slowly(page):
    time.sleep(0.02)
    return text_and_process(page)


def hazardous(page):
    text = page.text()
    if text == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if text == "raise":
        raise RecursionError("too\ndeep")
    print("noise from a library")
    return {"url": page.url, "text": text}
