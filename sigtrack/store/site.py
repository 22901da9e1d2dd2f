"""Where the dashboard is served, for links that other processes write."""

from django.conf import settings

from sigtrack.store import markers
from sigtrack.store.reading import once_per_reading

_SERVED_AT = "served-at"


def remember_url(url: str) -> None:
    markers.write(_SERVED_AT, url)


@once_per_reading
def site_url() -> str:
    """SIGTRACK_URL, or else where `sigtrack up` last served."""
    config = settings.SIGTRACK
    served = None if "url" in config.model_fields_set else markers.read(_SERVED_AT)
    return served or config.url
