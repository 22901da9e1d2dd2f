"""Limit how often one visitor may do something. Each web process counts for itself."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from sigtrack.web.views.errors import refuse

WRITES_A_MINUTE = 300
LINK_ATTEMPTS_A_MINUTE = 60

View = Callable[..., HttpResponse]

COUNTS = MemoryStorage()
_LIMITER = FixedWindowRateLimiter(COUNTS)


def by_user(request: HttpRequest) -> str | None:
    return request.user.get_username() or None


def by_address(request: HttpRequest) -> str:
    """Trust only the address that our TLS proxy added last. The visitor may have sent the rest."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SIGTRACK.is_https else ""
    return forwarded.rpartition(",")[2].strip() or str(request.META.get("REMOTE_ADDR"))


def rate_limit(
    most: int, what: str, identify: Callable[[HttpRequest], str | None]
) -> Callable[[View], View]:
    """Views with the same `what` share a count. A visitor with no identity is left to the view."""

    rate = RateLimitItemPerMinute(most, namespace=what)

    def decorate(view: View) -> View:
        @wraps(view)
        def limited(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if (who := identify(request)) is None or _LIMITER.hit(rate, who):
                return view(request, **arguments)
            cause = f"More than {most} {what} in a minute. Wait a minute, and try again."
            response = refuse(request, cause, 429)
            response["Retry-After"] = "60"
            return response

        return limited

    return decorate


limit_writes = rate_limit(WRITES_A_MINUTE, "changes by one person", by_user)
limit_link_attempts = rate_limit(
    LINK_ATTEMPTS_A_MINUTE, "tries of a sign-in link from one address", by_address
)
