"""Cut django-allauth down to asking GitHub whose login this is."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthError, ProviderException
from allauth.socialaccount.providers.github.provider import GitHubProvider
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest

from sigtrack.domain.errors import InputError
from sigtrack.domain.fields import parse_login
from sigtrack.web.accounts.permissions import give_login

logger = logging.getLogger(__name__)


class Endpoints(GitHubOAuth2Adapter):
    """allauth would derive the API's address from the site's, and ignore GITHUB_API_URL."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        config = settings.SIGTRACK
        self.authorize_url = f"{config.github_web_url}/login/oauth/authorize"
        self.access_token_url = f"{config.github_web_url}/login/oauth/access_token"
        self.profile_url = f"{config.github_api_url}/user"


class Provider(GitHubProvider):
    """It keeps nothing of a profile but its number and login."""

    oauth2_adapter_class = Endpoints

    def extract_common_fields(self, data: dict[str, Any]) -> dict[str, str]:
        return {}

    def extract_extra_data(self, data: dict[str, Any]) -> dict[str, str]:
        try:
            return {"login": parse_login(data.get("login") or "")}
        except InputError as error:
            raise ProviderException(error) from None


class Adapter(DefaultSocialAccountAdapter):
    def list_apps(self, request: HttpRequest, *_: Any, **__: Any) -> list[SocialApp]:
        config = settings.SIGTRACK
        if not (config.github_oauth_client_id and config.github_oauth_client_secret):
            return []
        secret = config.github_oauth_client_secret.get_secret_value()
        return [
            SocialApp(provider="github", client_id=config.github_oauth_client_id, secret=secret)
        ]

    @transaction.atomic
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Save a new user too: allauth's sign-up may invent a name, which could be a lead's."""
        is_new = not sociallogin.is_existing
        give_login(sociallogin.user, sociallogin.account.extra_data["login"])
        if is_new:
            sociallogin.save(request)

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Provider,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: dict[str, Any] | None = None,
    ) -> NoReturn:
        if error == AuthError.CANCELLED:
            messages.error(request, "You cancelled the sign-in at GitHub.")
        else:
            cause = exception or request.GET.get("error") or "it was not begun in this browser"
            logger.warning("A GitHub sign-in failed: %r", cause)
            messages.error(request, "GitHub did not confirm who you are. Try again.")
        state = (extra_context or {}).get("state") or {}
        raise ImmediateHttpResponse(redirect_to_login(state.get("next", "/")))
