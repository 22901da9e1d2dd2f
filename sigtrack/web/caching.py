"""Keep what each reader was sent, until the data changes."""

from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from typing import Concatenate, ParamSpec

from django.conf import settings
from django.contrib.messages import get_messages
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers
from django.views.decorators.http import require_safe

from sigtrack.addresses import published
from sigtrack.store import cache
from sigtrack.web.workload import PAGES

P = ParamSpec("P")
PageView = Callable[Concatenate[HttpRequest, P], HttpResponse]

_LARGEST_KEPT = 1_000_000  # bytes


def page(view: PageView[P]) -> PageView[P]:
    """Cache the responses of a view that only reads."""

    @require_safe
    @wraps(view)
    def cached(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        # Before the data is read, so that what is kept is never older than its key says.
        key = None if published() else _key(request)
        response: HttpResponse | None = caches["pages"].get(key) if key else None
        if response is None:
            with PAGES.turn():
                response = view(request, *args, **kwargs)
            patch_vary_headers(response, ["Cookie"])
            if key and response.status_code == 200 and len(response.content) <= _LARGEST_KEPT:
                caches["pages"].set(key, response)
        return response

    return cached


def _key(request: HttpRequest) -> str | None:
    """Return the page's key, if any. A form holds a CSRF token, and a message shows only once."""
    reader = None
    if settings.SESSION_COOKIE_NAME in request.COOKIES:
        if settings.CSRF_COOKIE_NAME not in request.COOKIES or get_messages(request):
            return None
        reader = request.user.get_username(), request.COOKIES[settings.CSRF_COOKIE_NAME]
    return sha256(repr((cache.key(), reader, request.get_full_path())).encode()).hexdigest()
