import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers


@require_safe
@vary_on_headers("Accept-Encoding")
@cache_control(public=True, max_age=365 * 86_400, immutable=True)
def plotly_js(request: HttpRequest, version: str) -> HttpResponse:
    """Send the installed package's script. The version in the URL lets browsers keep it."""
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_plotly(), content_type="text/javascript")
    return HttpResponse(
        _compressed_plotly(), content_type="text/javascript", headers={"Content-Encoding": "gzip"}
    )


def _plotly() -> bytes:
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(path)).read_bytes()


@cache
def _compressed_plotly() -> bytes:
    return gzip.compress(_plotly(), compresslevel=6)
