"""One HTTP request: connections, proxies, certificates, decompression, the address guard and the size limits."""

import asyncio
import os
import re
import socket
import ssl
import sys
import zlib
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from ipaddress import ip_network
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.http_exceptions import ContentEncodingError, HttpProcessingError
from yarl import URL

from hyperslice.core.errors import SourceError, UsageError
from hyperslice.core.office import ZIP, is_document
from hyperslice.core.options import FetchOptions
from hyperslice.core.resource import Resource, joined_headers
from hyperslice.core.threads import in_thread
from hyperslice.core.urls import as_ip, authority_of, host_of
from hyperslice.fetch import guard
from hyperslice.fetch.limits import check_body, check_size

_NEVER_PAGES = ("image/", "video/", "audio/", "font/", "application/zip", "application/x-tar", "application/wasm")
_LONGEST_HEADER, _MOST_HEADERS = 128 * 1024, 1000
_UNKNOWN_ISSUER = (2, 18, 19, 20, 21)  # OpenSSL's codes


class Interrupted(SourceError):
    """The connection broke, so another try may succeed."""


class _Refused(OSError):
    pass


def _public_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """The guard proper: it sees the address that is really dialled, whatever name or redirect led there."""
    family, kind, protocol, _, target = address
    if guard.is_private(str(target[0])):
        raise _Refused(0, "private address")
    return socket.socket(family, kind, protocol)


class _Resolver(AbstractResolver):
    """The system's resolver, which also notes whether a name has only ever led to private addresses."""

    def __init__(self) -> None:
        self.private: dict[str, bool] = {}

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        found = await in_thread(socket.getaddrinfo, host, port, family, socket.SOCK_STREAM)
        self.private[host] = self.private.get(host, True) and all(guard.is_private(str(f[4][0])) for f in found)
        flags = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [
            ResolveResult(hostname=host, host=str(target[0]), port=port, family=kind, proto=protocol, flags=flags)
            for kind, _, protocol, _, target in found
        ]

    async def close(self) -> None:
        self.private.clear()


class Transport:
    def __init__(self, options: FetchOptions) -> None:
        self._options = options
        self._resolver = _Resolver()
        self._proxies = getproxies()
        self._sessions: dict[bool, aiohttp.ClientSession] = {}  # apart, so that no pooled connection skips the guard
        self._tls: ssl.SSLContext | None = None

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    def _session(self, guarded: bool) -> aiohttp.ClientSession:
        if guarded not in self._sessions:
            factory = _public_socket if guarded else None
            self._sessions[guarded] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, resolver=self._resolver, socket_factory=factory, ttl_dns_cache=300
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                max_field_size=_LONGEST_HEADER,
                max_line_size=_LONGEST_HEADER,
                max_headers=_MOST_HEADERS,
            )
        return self._sessions[guarded]

    def _certificates(self) -> ssl.SSLContext:
        if self._tls is None:
            if sys.platform in ("darwin", "win32"):  # elsewhere the system's trust store is OpenSSL's own
                import truststore

                tls: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                tls.set_default_verify_paths()  # SSL_CERT_FILE and SSL_CERT_DIR
            else:
                tls = ssl.create_default_context()
                tls.verify_flags &= ~ssl.VERIFY_X509_STRICT  # it refuses many a company's own CA, which browsers accept
            try:
                if bundle := os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE"):
                    tls.load_verify_locations(*((None, bundle) if os.path.isdir(bundle) else (bundle,)))
            except OSError as error:
                raise UsageError(f"cannot load the CA bundle {bundle}: {error.strerror}") from None
            self._tls = tls
        return self._tls

    def _proxy(self, url: str) -> str | None:
        proxy = self._proxies.get(url.partition(":")[0]) or self._proxies.get("all")
        if not proxy or _is_exempt(url, self._proxies.get("no", "")):
            return None
        if "://" in proxy and not proxy.startswith(("http://", "https://")):
            raise UsageError(f"only HTTP proxies are supported, not {proxy.partition(':')[0]}")
        return proxy if "://" in proxy else f"http://{proxy}"

    async def _check_behind_proxy(self, host: str, private: bool) -> None:
        """Only the proxy is dialled, so the target is checked here. A name that only the proxy knows is let by."""
        try:
            addresses = [host] if as_ip(host) else [found["host"] for found in await self._resolver.resolve(host)]
        except (OSError, UnicodeError):
            addresses = [host]
        if not private and any(map(guard.is_private, addresses)):
            raise _Refused

    async def send(
        self,
        url: str,
        headers: Mapping[str, str],
        *,
        private: bool,
        method: str = "GET",
        body: bytes | None = None,
        first_bytes: int | None = None,
        pages_only: bool = False,
    ) -> Resource:
        """Send one request and return the reply, whatever its status. `private` allows a private address."""
        host, proxy = host_of(url), self._proxy(url)
        try:
            async with asyncio.timeout(self._options.timeout):
                if proxy:
                    await self._check_behind_proxy(host, private)
                async with self._session(guarded=not private and not proxy).request(
                    method,
                    URL(url, encoded=True),
                    headers=headers,
                    data=body,
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=self._certificates() if url.startswith("https:") else True,
                ) as response:
                    if pages_only and response.ok and response.content_type.startswith(_NEVER_PAGES):
                        raise SourceError("unsupported", f"not a page, but {response.content_type}", url)
                    content = await self._read(url, response, first_bytes)
        except TimeoutError:
            raise SourceError("timeout", f"no answer in {self._options.timeout:g} s (--timeout)", url) from None
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError, zlib.error) as error:
            raise _translate(error, url) from None
        received = joined_headers((name, _as_text(name, value)) for name, value in response.headers.items())
        is_private = private and self._resolver.private.get(host, guard.is_private(host))
        return Resource(url, content, received, response.status, private=is_private)

    async def _read(self, url: str, response: aiohttp.ClientResponse, first_bytes: int | None) -> bytes:
        content = bytearray()
        async for chunk in _chunks(response):
            content += chunk
            if first_bytes is not None and len(content) >= first_bytes:
                return bytes(content[:first_bytes])
            if first_bytes is None:
                pdf = response.content_type == "application/pdf" or is_document(bytes(content[:1024]))
                check_size(url, max(len(content), response.content_length or 0), self._options, pdf=pdf)
        if first_bytes is None and content.startswith(ZIP):
            check_body(url, bytes(content), self._options)
        return bytes(content)


async def _chunks(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """aiohttp undoes every content coding but gzip's old name, which RFC 9110 still asks clients to know."""
    unpacker = zlib.decompressobj(31) if response.headers.get("Content-Encoding", "").lower() == "x-gzip" else None
    async for chunk in response.content.iter_any():
        if unpacker is None:
            yield chunk
        else:
            data = chunk
            while unpacked := unpacker.decompress(data, 1 << 18):
                yield unpacked
                data = unpacker.unconsumed_tail


def _as_text(name: str, value: str) -> str:
    """Bytes that are not UTF-8 stay the same bytes in an address, as in browsers, and are Latin-1 elsewhere."""
    written = "%{:02X}" if name.lower() == "location" else "{:c}"
    return re.sub("[\udc80-\udcff]", lambda byte: written.format(ord(byte[0]) - 0xDC00), value)


def _is_exempt(url: str, no_proxy: str) -> bool:
    """The standard library reads names in no_proxy, but not ranges such as 10.0.0.0/8."""
    address = as_ip(host_of(url))
    for entry in no_proxy.replace(",", " ").split() if address else ():
        with suppress(ValueError):
            if address in ip_network(entry, strict=False):
                return True
    return bool(proxy_bypass(authority_of(url)))


def _translate(error: Exception, url: str) -> Exception:
    cause = getattr(error, "os_error", error)
    if isinstance(error, UsageError):
        return error
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        reason = getattr(error.certificate_error, "verify_message", "not valid")
        unknown = getattr(error.certificate_error, "verify_code", None) in _UNKNOWN_ISSUER
        advice = " (SSL_CERT_FILE names further ones to trust)" if unknown else ""
        return SourceError("certificate", f"bad certificate: {reason}{advice}", url)
    if isinstance(error, aiohttp.ClientSSLError):
        return SourceError("certificate", "the secure connection failed; is the address http:// instead?", url)
    if isinstance(cause, _Refused) or getattr(cause, "strerror", "") == "private address":
        return guard.refusal(url, named=False)
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return SourceError("unreachable", "the proxy cannot be reached, or refused the request", url)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return SourceError("unreachable", f"no host named {host_of(url)} was found", url)
    if isinstance(error, aiohttp.ClientConnectorError):
        reason = os.strerror(error.errno).lower() if error.errno else "no route"
        return SourceError("unreachable", f"cannot connect to {authority_of(url)}: {reason}", url)
    if isinstance(error, ContentEncodingError | zlib.error) or "content-encoding" in str(error).lower():
        return SourceError("damaged", "the reply's compression is broken", url)
    if isinstance(error, aiohttp.ClientPayloadError):
        return Interrupted("damaged", "the reply was cut short", url)
    if isinstance(error, aiohttp.ClientConnectionError | OSError):
        return Interrupted("unreachable", "the server closed the connection without an answer", url)
    if isinstance(error, ValueError):
        return SourceError("unsupported", "not an address that can be requested", url)
    return SourceError("damaged", "the reply is not valid HTTP", url)
