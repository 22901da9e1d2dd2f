import os
import subprocess
from functools import cache
from urllib.parse import urlsplit

from sigtrack.config import Config
from sigtrack.sources.github.client import App, Client, StaticToken
from sigtrack.sources.github.errors import RefusedError


def has_credentials(config: Config) -> bool:
    return bool(config.github_app_id or _token(config))


@cache  # keeps the connection and an App's token; the lease gives it one user at a time
def client_for(config: Config) -> Client:
    if config.github_app_id and config.github_app_installation_id and config.github_app_key_file:
        try:
            key = config.github_app_key_file.read_text(errors="replace")
        except OSError as error:
            raise RefusedError(f"Cannot read GITHUB_APP_KEY_FILE: {error.strerror}.") from None
        app = App(config.github_app_id, config.github_app_installation_id, key)
        return Client(config.github_api_url, app)
    if token := _token(config):
        return Client(config.github_api_url, StaticToken(token))
    raise RefusedError("This process has no GITHUB_TOKEN.")


def _token(config: Config) -> str | None:
    if config.github_token:
        return config.github_token.get_secret_value()
    if config.demo or "GITHUB_TOKEN" in os.environ:  # set but empty means "use none"
        return None
    # Naming the host keeps a github.com token from going to some other GITHUB_API_URL.
    return _gh_token((urlsplit(config.github_api_url).hostname or "").removeprefix("api."))


@cache
def _gh_token(host: str) -> str | None:
    try:
        command = ["gh", "auth", "token", "--hostname", host]
        result = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return next(iter(result.stdout.split()), None)
