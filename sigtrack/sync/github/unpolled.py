"""Ask whether the repositories that are held, but not polled, have turned private."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.domain.times import format_instant
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import GitHubError, RateLimitedError
from sigtrack.sources.github.listing import fetch_privacy, is_private_or_missing
from sigtrack.store import meeting_reports, models, site, sources
from sigtrack.store.items import visibility
from sigtrack.store.items.rebuild import set_private
from sigtrack.store.items.save import batched
from sigtrack.sync.github.credentials import client_for
from sigtrack.sync.github.cursor import REPOS_PER_REQUEST

INTERVAL = timedelta(minutes=15)
_DUE_AT = "unpolled-due-at"


def is_due(now: datetime) -> bool:
    return (site.read_marker(_DUE_AT) or "") <= format_instant(now)


def set_due(at: datetime) -> None:
    site.write_marker(_DUE_AT, format_instant(at))


def held() -> list[str]:
    """List those of which anything is stored, even if that is only a row in a stored report."""
    tables = (models.Item, models.RepoFile, models.GateList, models.GitRef, models.Milestone)
    stored = {
        x for table in tables for x in table.objects.values_list("repo", flat=True).distinct()
    }
    boards = models.Card.objects.values_list("board", flat=True).distinct()
    polled = set(sources.polled_repos())
    others = visibility.found().difference(stored, polled, boards)
    return sorted((stored - polled) | meeting_reports.listed(others))


def ask(client: Client, repos: list[str]) -> tuple[dict[str, bool], GitHubError | None]:
    """Return whether each is private, and the last failure that left one unanswered."""
    # Not finding one says nothing if it came from an archive, and may never have been on GitHub.
    were_public = {status.repo for status in visibility.statuses() if not status.private}
    answers: dict[str, bool] = {}
    failures: list[GitHubError] = []

    @contextmanager
    def noting_failure() -> Iterator[None]:
        try:
            yield
        except RateLimitedError:
            raise
        except GitHubError as error:
            failures.append(error)

    for batch in batched(repos, REPOS_PER_REQUEST):
        with noting_failure():
            answers |= fetch_privacy(client, batch)
            for repo in sorted(were_public.intersection(batch) - answers.keys()):
                with noting_failure():
                    answers[repo] = is_private_or_missing(client, repo)
    return answers, failures[-1] if failures else None


def is_confirmed_public(repo: str) -> bool:
    """Ask GitHub now, and record its answer. Without one, the repository may be private."""
    with suppress(GitHubError):
        answers, _ = ask(client_for(settings.SIGTRACK), [repo])
        if repo in answers:
            set_private(repo, is_private=answers[repo])
            return not answers[repo]
    return False
