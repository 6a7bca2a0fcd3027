import json
import struct
import zlib

import pytest


@pytest.fixture
def settings(home):
    """settings(text) writes the settings file."""
    return lambda text: (home / "settings.toml").write_text(text, "utf-8")


@pytest.fixture
def lessons():
    """Routes of three English pages, in an order that is neither easiest nor hardest first."""
    texts = {
        "middle": "The harbour fills with water twice a day, when the moon pulls on the Atlantic as the planet turns.",
        "easy": "The sea comes in. The sea goes out. We play on the sand.",
        "hard": "Gravitational differentials generate semidiurnal oscillations whose amplitude is considerably "
        "modulated by bathymetric irregularities, particularly within convergent estuarine environments.",
    }
    return {f"/{name}": f"<html lang=en><title>{name}</title><p>{text}</p>" for name, text in texts.items()}


@pytest.fixture
def as_json():
    """as_json(value, status) is a route that answers with it."""

    def route(value, status=200, **headers):
        return lambda request: request.reply(json.dumps(value), status, "application/json", **headers)

    return route


@pytest.fixture
def png():
    """png(width, height) is a whole, valid image."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    def image(width, height):
        header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
        pixels = zlib.compress(bytes((width + 1) * height))
        return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")

    return image
