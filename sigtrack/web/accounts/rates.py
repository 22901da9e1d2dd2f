"""How often one visitor may do something. Each web process counts for itself."""

from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.http import HttpRequest, HttpResponse

from sigtrack import clock
from sigtrack.web.views.errors import refuse

WRITES_A_MINUTE = 300
LINK_ATTEMPTS_A_MINUTE = 60

View = Callable[..., HttpResponse]

# Not in CACHES, so that pages can neither crowd the counts out nor clear them.
COUNTS = LocMemCache("sigtrack-rates", {"TIMEOUT": 120, "OPTIONS": {"MAX_ENTRIES": 10_000}})


def by_user(request: HttpRequest) -> str | None:
    return request.user.get_username() or None


def by_address(request: HttpRequest) -> str:
    """Behind our TLS proxy, the address that it added last. The visitor may have sent the rest."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SIGTRACK.is_https else ""
    return forwarded.rpartition(",")[2].strip() or str(request.META.get("REMOTE_ADDR"))


def rate_limit(
    most: int, what: str, identify: Callable[[HttpRequest], str | None]
) -> Callable[[View], View]:
    """Views with the same `what` share a count. A visitor with no identity is left to the view."""

    def decorate(view: View) -> View:
        @wraps(view)
        def limited(request: HttpRequest, **arguments: Any) -> HttpResponse:
            minute, second = divmod(int(clock.now().timestamp()), 60)
            if (who := identify(request)) is None or _count(f"{minute} {what} {who}") <= most:
                return view(request, **arguments)
            cause = f"More than {most} {what} in a minute. Wait a minute, and try again."
            response = refuse(request, cause, 429)
            response["Retry-After"] = str(60 - second)
            return response

        return limited

    return decorate


def _count(name: str) -> int:
    key = sha256(name.encode()).hexdigest()  # a cache key may not be long or hold spaces
    return 1 if COUNTS.add(key, 1) else COUNTS.incr(key)


limit_writes = rate_limit(WRITES_A_MINUTE, "changes by one person", by_user)
limit_link_attempts = rate_limit(
    LINK_ATTEMPTS_A_MINUTE, "tries of a sign-in link from one address", by_address
)
