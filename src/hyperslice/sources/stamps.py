"""Telling whether local files have changed, without reading them."""

import os

from hyperslice.sources import files
from hyperslice.store.crawl_folder import DATABASE, is_crawl_folder


def file_stamps(path: str) -> dict[str, str]:
    """Of each file that a local source is made of. A crawl's folder is one. What is unreadable has an empty one."""
    members = files.folder_files(path) if os.path.isdir(path) and not is_crawl_folder(path) else [path]
    return {member: _stamp(member) for member in members}


def _stamp(path: str) -> str:
    if is_crawl_folder(path):
        return _stamp(os.path.join(path, DATABASE)) + _stamp(os.path.join(path, f"{DATABASE}-wal"))
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}" if os.path.isfile(path) and not _is_empty_log(path, status) else ""


def _is_empty_log(path: str, status: os.stat_result) -> bool:
    """Merely reading a database may make one."""
    return path.endswith("-wal") and not status.st_size
