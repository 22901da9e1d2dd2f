"""Keeps what anonymous readers were sent, until the data changes."""

from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from typing import Concatenate, ParamSpec

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers
from django.views.decorators.http import require_safe

from sigtrack.store import version
from sigtrack.store.reading import one_reading
from sigtrack.web.stack import with_room

P = ParamSpec("P")
PageView = Callable[Concatenate[HttpRequest, P], HttpResponse]

_LARGEST_KEPT = 1_000_000  # bytes


def page(view: PageView[P]) -> PageView[P]:
    """For a view that only reads. An editor's pages have forms of their own, so are not kept."""

    @require_safe
    @wraps(view)
    @one_reading()
    def cached(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        if settings.SESSION_COOKIE_NAME in request.COOKIES:
            return with_room(view, request, *args, **kwargs)
        # Read before the data, so that what is kept is never older than its key says.
        key = sha256(f"{version.current()} {request.get_full_path()}".encode()).hexdigest()
        response: HttpResponse | None = caches["pages"].get(key)
        if response is None:
            response = with_room(view, request, *args, **kwargs)
            patch_vary_headers(response, ["Cookie"])
            if response.status_code == 200 and len(response.content) <= _LARGEST_KEPT:
                caches["pages"].set(key, response)
        return response

    return cached
