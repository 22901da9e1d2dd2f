"""Asking whether repositories are private, and nothing else."""

from collections.abc import Sequence

from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import NoRepositoryError
from sigtrack.sources.github.queries import privacy


def fetch_privacy(client: Client, repos: Sequence[str]) -> dict[str, bool]:
    """Return whether each is private, in one request. One that gives no answer is left out."""
    try:
        replies = client.query_each(privacy(len(repos)), repos)
    except NoRepositoryError:
        return {}
    said = {repo: reply.repository.get("isPrivate") for repo, reply in replies.items()}
    return {repo: answer for repo, answer in said.items() if isinstance(answer, bool)}


def is_private_or_missing(client: Client, repo: str) -> bool:
    """To a token without access, a private repository is one that does not exist."""
    try:
        return client.query_each(privacy(1), [repo])[repo].repository.get("isPrivate") is not False
    except NoRepositoryError:
        return True
