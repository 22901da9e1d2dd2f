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
from sigtrack.web.workload import PAGES

P = ParamSpec("P")
PageView = Callable[Concatenate[HttpRequest, P], HttpResponse]

_LARGEST_KEPT = 1_000_000  # bytes


def live_page(view: PageView[P]) -> PageView[P]:
    """For a view that only reads, and shows what changes without the data changing."""

    @require_safe
    @wraps(view)
    @one_reading()
    def rendered(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        with PAGES.turn():
            return with_room(view, request, *args, **kwargs)

    return rendered


def page(view: PageView[P]) -> PageView[P]:
    """For a view that only reads. An editor's pages have forms of their own, so are not kept."""
    render = live_page(view)

    @require_safe
    @wraps(view)
    @one_reading()
    def cached(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        if settings.SESSION_COOKIE_NAME in request.COOKIES:
            return render(request, *args, **kwargs)
        # Read before the data, so that what is kept is never older than its key says.
        key = sha256(f"{version.current()} {request.get_full_path()}".encode()).hexdigest()
        response: HttpResponse | None = caches["pages"].get(key)
        if response is None:
            response = render(request, *args, **kwargs)
            patch_vary_headers(response, ["Cookie"])
            if response.status_code == 200 and len(response.content) <= _LARGEST_KEPT:
                caches["pages"].set(key, response)
        return response

    return cached
