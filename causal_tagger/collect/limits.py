"""Limits on the size and rate of requests."""

import hashlib
import ipaddress
import time
from collections import OrderedDict

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

COOKIE = "causal-tagger-browser"
MAX_BODY_BYTES = 256 * 1024
REQUESTS_PER_BROWSER = 120
"""A minute. Opening the page takes nine, and a set three more."""
REQUESTS_PER_WORKER_AT_ADDRESS = 30
_MAX_KEYS = 100_000


class Allowance:
    """A token bucket for each key: `size` at once, refilled over `seconds`."""

    def __init__(self, size: int, seconds: float) -> None:
        self._size, self._rate = size, size / seconds
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, key: str, amount: int = 1) -> bool:
        now = time.monotonic()
        left, then = self._buckets.pop(key, (self._size, now))
        left = min(self._size, left + (now - then) * self._rate)
        allowed = left >= amount
        self._buckets[key] = (left - amount if allowed else left, now)
        if len(self._buckets) > _MAX_KEYS:
            self._buckets.popitem(last=False)
        return allowed

    def refund(self, key: str) -> None:
        self.spend(key, -1)


def browser_of(connection: HTTPConnection) -> str | None:
    """Only this digest is stored, so a copy of the database opens nobody's set."""
    secret = connection.cookies.get(COOKIE)
    return hashlib.sha256(secret.encode()).hexdigest() if secret else None


def address_of(connection: HTTPConnection) -> str:
    """One subscriber holds a whole IPv6 /64, so that counts as one address."""
    host = connection.client.host if connection.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


class CrowdLimits:
    """For the guard: refuses oversized and over-frequent requests.

    An office or a mobile carrier puts many workers behind one address, so the tight limit is on each browser and is
    applied first: a runaway page does not use up its neighbours' share. Cookies cost nothing to make up, so a wider
    limit on the address stands behind it.
    """

    def __init__(self, workers_per_address: int) -> None:
        self._browsers = Allowance(REQUESTS_PER_BROWSER, 60)
        self._addresses = Allowance(REQUESTS_PER_WORKER_AT_ADDRESS * workers_per_address, 60)

    def __call__(self, connection: HTTPConnection) -> JSONResponse | None:
        browser = browser_of(connection)
        if (browser and not self._browsers.spend(browser)) or not self._addresses.spend(address_of(connection)):
            return JSONResponse({"reason": "throttled"}, 429, {"retry-after": "10"})
        return size_refusal(connection)


def size_refusal(connection: HTTPConnection) -> JSONResponse | None:
    if "transfer-encoding" in connection.headers:
        return JSONResponse({"reason": "invalid"}, 411)
    if int(connection.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return JSONResponse({"reason": "oversized"}, 413)
    return None
