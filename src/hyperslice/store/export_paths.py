"""The path that mirrors an address, in a form that is safe on every platform."""

import re
import unicodedata
from hashlib import sha256
from urllib.parse import unquote, urlsplit

_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*#%\u202a-\u202e\u2066-\u2069\ud800-\udfff]|^[. -]|[. ]$')
_DEVICE = re.compile(r"(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_PAGE_ENDING = re.compile(r"\.([sx]?html?|php|aspx?|jsp|mdx?|markdown)$", re.IGNORECASE)
_FILE_ENDING = re.compile(r"\.(?=(md|csv|txt)$)", re.IGNORECASE)
_LONGEST_NAME, _LONGEST_FOLDERS = 80, 110  # bytes; Windows allows 260 characters in all


def mirror_stem(url: str, root: str | None) -> str:
    """Without .md. A web page lies under its host, and a file as it lies in `root`, the address of a named folder."""
    parts = urlsplit(url)
    if parts.scheme == "file":
        names = (url.removeprefix(root) if root and url.startswith(root) else url.rpartition("/")[2]).split("/")
    else:
        names = [parts.netloc, *(parts.path or "/").split("/")]
    last = _PAGE_ENDING.sub("", names.pop()) or "index"
    last += "".join(
        f"@{extra.strip('/')}" for extra in (parts.query, parts.fragment) if extra and parts.scheme != "file"
    )
    folders = [_FILE_ENDING.sub("_", _safe(name)) for name in names if name]
    if len("/".join(folders).encode()) > _LONGEST_FOLDERS:
        folders = [folders[0], short_hash("/".join(folders))]
    return "/".join([*folders, _safe(last)])


def short_hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:8]


def folded(path: str) -> str:
    """Equal for paths that some file system takes for one."""
    return unicodedata.normalize("NFKD", path.upper().casefold())


def _safe(written: str) -> str:
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", unquote(written)))
    if len(name.encode()) > _LONGEST_NAME:
        name = f"{name.encode()[: _LONGEST_NAME - 9].decode(errors='ignore')}-{short_hash(name)}"
    return f"_{name}" if _DEVICE.match(name) else name
