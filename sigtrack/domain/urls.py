"""Check the URLs in the configuration. They may hold secrets, so no error quotes one."""

from urllib.parse import urlsplit

from sigtrack.domain.errors import InputError


def is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:  # its message quotes the URL
        return False
    return bool(is_usable) and "@" not in url


def parse_origin(url: str) -> str:
    origin = url.rstrip("/").lower()
    if not is_http_url(origin) or any(urlsplit(origin)[2:]):
        raise InputError("must be a URL like https://example.org, with no path, user or password")
    return origin


def parse_api_url(url: str) -> str:
    if not is_http_url(url):
        raise InputError("must be a URL like https://api.github.com, with no user or password")
    return url.rstrip("/").removesuffix("/graphql")


def parse_base_url(url: str) -> str:
    if not is_http_url(url) or any(urlsplit(url)[3:]):
        raise InputError("must be a URL like https://testgrid.k8s.io, with no user or password")
    return url.rstrip("/")
