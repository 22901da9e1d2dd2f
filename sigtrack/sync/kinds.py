"""`SOURCE_KINDS` lists every kind of source that is polled.

Celery's tasks, the threads of `sigtrack up`, `sync --only`, Status, the metrics and `doctor` all
follow from this table.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from sigtrack.store import repos
from sigtrack.store.files.kinds import GIT_REPOSITORIES
from sigtrack.store.models import Source
from sigtrack.store.subprojects.git import locations, repo_of, source_name
from sigtrack.sync import projects, testgrid
from sigtrack.sync.git import step as git
from sigtrack.sync.git import subprojects
from sigtrack.sync.github import step as github
from sigtrack.sync.github.credentials import has_credentials
from sigtrack.sync.leases import Lease


@dataclass(frozen=True)
class SourceKind:
    names: Callable[[], Collection[str]]  # of its sources, as the settings have them now
    # It reads a little, and then commits that together with the source's row; see `outcomes`.
    step: Callable[[Source, Lease, datetime], None]
    shared_lease: str | None = None  # sources with the same one take turns
    can_poll: Callable[[], bool] = lambda: True


def _git_sources() -> list[str]:
    own = [name for name, each in GIT_REPOSITORIES.items() if each.url]
    return [*own, *map(source_name, locations())]


def _git_step(source: Source, lease: Lease, now: datetime) -> None:
    (subprojects.step if repo_of(source.name) else git.step)(source, lease, now)


# In the order in which `sigtrack sync` reads them.
SOURCE_KINDS: dict[str, SourceKind] = {
    Source.Kind.GIT.value: SourceKind(_git_sources, _git_step),
    Source.Kind.GITHUB.value: SourceKind(
        lambda: () if settings.SIGTRACK.demo else repos.to_poll(),
        github.step,
        shared_lease="github",  # GitHub asks for one request at a time from a token
        can_poll=lambda: has_credentials(settings.SIGTRACK),
    ),
    Source.Kind.PROJECTS.value: SourceKind(
        projects.names,
        projects.step,
        shared_lease="github",
        can_poll=lambda: has_credentials(settings.SIGTRACK),
    ),
    Source.Kind.TESTGRID.value: SourceKind(testgrid.names, testgrid.step, shared_lease="testgrid"),
}


def lease_name(source: Source) -> str:
    if source.kind == Source.Kind.GIT and repo_of(source.name):
        return "subprojects"  # or dozens of them would take every worker at once
    return SOURCE_KINDS[source.kind].shared_lease or f"{source.kind}:{source.name}"
