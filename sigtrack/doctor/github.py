"""Check the token, and whether GitHub and we count the same open items."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings

from sigtrack.doctor.assumptions import check_assumptions
from sigtrack.doctor.results import Diagnosis, fault, ok, unknown, warning
from sigtrack.domain.items import ItemType
from sigtrack.domain.sigs import ALL_SIGS, sig_label
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import (
    GitHubError,
    NoRepositoryError,
    NoScopeError,
    RateLimitedError,
    RefusedError,
    UnreachableError,
)
from sigtrack.sources.github.listing import Listing, ListOrder, list_items
from sigtrack.sources.github.projects import read_board
from sigtrack.store.items import by_sig
from sigtrack.store.items.selection import Selection
from sigtrack.store.keps.projects import boards_to_poll
from sigtrack.store.models import Coverage
from sigtrack.store.repos import sigs_to_fetch, to_poll
from sigtrack.sync.github.credentials import client_for, has_credentials
from sigtrack.sync.projects import WHAT_THE_SCOPE_ADDS

_MOST_SKEW = timedelta(minutes=1)
_REMEDIES = {
    RefusedError: "Use a token that can read the repository, and check the repository's name.",
    UnreachableError: "Check the network, and GITHUB_API_URL.",
    RateLimitedError: "Try again later, and give sigtrack a token of its own.",
}


def check_github(now: datetime, *, has_database: bool) -> Iterator[Diagnosis]:
    config = settings.SIGTRACK
    if config.demo:
        return
    if not has_credentials(config):
        found = "there is no token, so pull requests and issues are not polled"
        yield warning("GitHub", found, "Set GITHUB_TOKEN, or run `gh auth login`.")
        return
    for repo in to_poll() if has_database else config.polled_repos:
        try:
            client = client_for(config)
            if repo == config.polled_repos[0]:
                yield from _token(client, repo, now)
                yield from check_assumptions(client, repo)
            for sig in sigs_to_fetch(repo) if has_database else config.sigs:
                listing = _open_items(client, repo, sig)
                if listing.is_private and not config.private:
                    remedy = "Set SIGTRACK_PRIVATE=true, or take it out of the settings."
                    yield fault(f"GitHub, {repo}", "is private, and this site is not", remedy)
                    break
                if has_database:
                    yield _compare(repo, sig, listing, now)
        except GitHubError as error:
            subject = f"GitHub, {repo}"
            if isinstance(error, NoRepositoryError) and repo not in config.polled_repos:
                yield warning(subject, str(error), "If it is gone, have sigs.yaml corrected.")
            else:
                yield fault(subject, str(error), _REMEDIES.get(type(error), "Try again."))
    yield from map(_board, boards_to_poll() if has_database else ())


def _board(name: str) -> Diagnosis:
    config, subject = settings.SIGTRACK, f"Board {name}"
    try:
        page = read_board(client_for(config), name, config.enhancements_repo, size=50)
    except NoScopeError:
        return warning(subject, "the token may not read it", WHAT_THE_SCOPE_ADDS)
    except GitHubError as error:
        return fault(subject, str(error), _REMEDIES.get(type(error), "Try again."))
    if page is None:
        return warning(subject, "does not exist, or is private", "Check its address.")
    if not (page.is_public or config.private):
        return warning(subject, "is private, and this site is not", "Set SIGTRACK_PRIVATE=true.")
    if not page.cards:
        return unknown(subject, "no KEP is on it yet")
    if not any(card.status or card.wranglers for card in page.cards):
        fields = sorted({field for card in page.cards for field in card.fields or ()})
        found = f"has no Status or Wranglers, only: {', '.join(fields) or 'no fields'}"
        return warning(subject, found, "Check that it is the board of the KEPs.")
    return ok(subject, "can be read, and has the fields that sigtrack knows")


def _token(client: Client, repo: str, now: datetime) -> Iterator[Diagnosis]:
    skew = abs(_open_items(client, repo, ALL_SIGS).at - now)
    left = f", with {q.remaining:,} of {q.limit:,} points left" if (q := client.quota) else ""
    yield ok("Token", f"works{left}")
    if skew > _MOST_SKEW:
        found = f"differs from GitHub's by {skew.total_seconds():,.0f} s"
        yield warning("Clock", found, "Set this machine's clock. Ages and countdowns use it.")


def _open_items(client: Client, repo: str, sig: str) -> Listing:
    label = None if sig == ALL_SIGS else sig_label(sig)
    after = dict.fromkeys(ItemType)
    return list_items(
        client, repo, after, size=1, order=ListOrder.CREATED, label=label, open_only=True
    )


def _compare(repo: str, sig: str, listing: Listing, now: datetime) -> Diagnosis:
    subject = f"Open in {repo}, {sig}"
    theirs = [listing.pages[kind].total for kind in ItemType]
    if not Coverage.objects.filter(repo=repo, sig__in=(sig, ALL_SIGS)).exists():
        return unknown(subject, f"GitHub has {_counts(theirs)}; we have not read them all yet")
    held = by_sig.open_items(Selection(sig, (repo,)), now)
    ours = [sum(item.type is kind for item in held) for kind in ItemType]
    if ours == theirs:
        return ok(subject, f"{_counts(ours)}, as on GitHub")
    found = f"we have {_counts(ours)}, but GitHub has {_counts(theirs)}"
    return warning(
        subject, found, "If the next poll leaves it so, run `sigtrack sync --reconcile`."
    )


def _counts(counts: list[int]) -> str:
    return "{:,} pull requests and {:,} issues".format(*counts)
