"""What this server offers, which the page needs to know before it draws its forms."""

from dataclasses import asdict

from starlette.requests import Request
from starlette.responses import Response

from hyperslice.core.options import VERSION
from hyperslice.core.settings import load_settings
from hyperslice.discover.engines.configured import CRAWL, default_engine
from hyperslice.fetch.models import has_runtime, semantic_by_default
from hyperslice.measure.criteria import known_indices
from hyperslice.server.replies import json_reply
from hyperslice.server.service import Service


async def about(service: Service, _: Request) -> Response:
    engine = default_engine(load_settings())
    return json_reply(
        {
            "version": VERSION,
            "limits": asdict(service.limits),
            "running": service.busy,
            "allow_private": service.fetch.allow_private,
            "semantic": has_runtime() and semantic_by_default(),
            "engine": None if engine == CRAWL else engine,
            "indices": known_indices(),
        }
    )
