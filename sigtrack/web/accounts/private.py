"""SIGTRACK_PRIVATE goes by path, so that a new page is closed without anyone thinking of it."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control
from django.utils.crypto import constant_time_compare

from sigtrack.store.items.rebuild import apply_privacy
from sigtrack.web.accounts.permissions import rights_of
from sigtrack.web.accounts.responses import forbid
from sigtrack.web.middleware import View

_OPEN_PREFIXES = ("/static/", "/sign-in/", "/sign-out/")


def editors_only(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if _is_open(request.path) or not settings.SIGTRACK.private:
            return get_response(request)
        may_read = _has_read_token(request) or rights_of(request).anywhere
        response = get_response(request) if may_read else _turn_away(request)
        patch_cache_control(response, private=True)
        return response

    return middleware


def hide_private_repos(get_response: View) -> View:
    """Hide a private repository that a command with other settings has read, before it can show.

    This is the one step of a GET that may change the store.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        if not (_is_open(request.path) or settings.SIGTRACK.private):
            apply_privacy()
        return get_response(request)

    return middleware


def _is_open(path: str) -> bool:
    return path == "/healthz" or path.startswith(_OPEN_PREFIXES)


def _has_read_token(request: HttpRequest) -> bool:
    token, sent = settings.SIGTRACK.read_token, request.headers.get("Authorization", "")
    return token is not None and constant_time_compare(sent, f"Bearer {token.get_secret_value()}")


def _turn_away(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        login = request.user.get_username()
        return forbid(request, f"This site is private, and {login} is not a lead or an editor.")
    is_for_a_program = request.path.startswith(("/api/", "/metrics")) or request.path.endswith(
        ".atom"
    )
    if request.method in ("GET", "HEAD") and not is_for_a_program:
        return redirect_to_login(request.get_full_path())
    return forbid(request, "This site is private. Sign in first.")
