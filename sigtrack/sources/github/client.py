"""Send one request. PyGithub signs and carries it; waiting and retrying are the caller's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from http.client import IncompleteRead
from typing import Any
from urllib.parse import urlsplit

import requests
from github import Auth, Github, GithubException

from sigtrack.sources.github.errors import OverloadedError, RefusedError, UnreachableError
from sigtrack.sources.github.replies import RateLimit, Reply, read_quota, read_replies

TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class StaticToken:
    value: str = field(repr=False)


@dataclass(frozen=True)
class App:
    id: str
    installation_id: int
    private_key: str = field(repr=False)


class Client:
    """A client is not safe to use from two threads at once."""

    def __init__(self, api_url: str, credentials: StaticToken | App) -> None:
        self.quota: RateLimit | None = None
        self._host = urlsplit(api_url).netloc
        # PyGithub would hold queries to one a second, and sleep through a rate limit.
        self._requester = Github(
            base_url=api_url,
            auth=_auth(credentials),
            timeout=TIMEOUT_SECONDS,
            user_agent="sigtrack",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def query(self, document: str, repo: str, **variables: Any) -> Reply:
        """Run a query on a repository. Raises a GitHubError unless the reply has usable data."""
        owner, name = repo.split("/")
        replies = self._send(document, {"owner": owner, "name": name, **variables}, ["repository"])
        return replies["repository"]

    def query_organization(self, document: str, **variables: Any) -> Reply:
        return self._send(document, variables, ["organization"])["organization"]

    def query_each(self, document: str, repos: Sequence[str], **variables: Any) -> dict[str, Reply]:
        """Run one query on several repositories. One that gives no answer is left out."""
        for index, repo in enumerate(repos):
            variables[f"owner{index}"], variables[f"name{index}"] = repo.split("/")
        by_key = {f"r{index}": repo for index, repo in enumerate(repos)}
        return {by_key[key]: x for key, x in self._send(document, variables, list(by_key)).items()}

    def _send(self, document: str, variables: dict[str, Any], keys: list[str]) -> dict[str, Reply]:
        try:
            status, headers, text = self._requester.requestJson(
                "POST",
                self._requester.graphql_url,
                headers={"X-Github-Next-Global-ID": "1"},
                input={"query": document, "variables": variables},
            )
        except requests.ReadTimeout:
            raise OverloadedError(f"GitHub gave no answer in {TIMEOUT_SECONDS} s.") from None
        except requests.RequestException as error:
            if isinstance(_innermost(error), ConnectionResetError | IncompleteRead):
                # A query that is too heavy can end this way, as well as with a 502.
                raise OverloadedError("GitHub dropped the connection.") from None
            raise UnreachableError(f"Cannot reach {self._host}: {_cause(error)}.") from None
        except GithubException as error:  # only from fetching an App's token
            message = f"GitHub gave the App no token ({error.status})."
            if error.status >= 500:
                raise UnreachableError(message) from None
            raise RefusedError(f"{message} Check its id, installation id and key.") from None
        self.quota = read_quota(headers) or self.quota
        return read_replies(status, headers, text, keys)


def _auth(credentials: StaticToken | App) -> Auth.Auth:
    if isinstance(credentials, StaticToken):
        return Auth.Token(credentials.value)
    app = Auth.AppAuth(credentials.id, credentials.private_key)
    try:
        app.create_jwt()
    except Exception:  # each layer of the signing libraries has its own errors
        raise RefusedError("GITHUB_APP_KEY_FILE does not hold a private key in PEM form.") from None
    return app.get_installation_auth(credentials.installation_id)


def _innermost(error: BaseException) -> BaseException:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return error


def _cause(error: BaseException) -> str:
    """The innermost error says it best: "Connection refused", "Name or service not known"."""
    error = _innermost(error)
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
