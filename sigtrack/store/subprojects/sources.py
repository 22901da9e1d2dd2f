"""Tell which of the subprojects' sources must not show, and which must hold nothing up."""

from django.conf import settings

from sigtrack.store.items import visibility
from sigtrack.store.models import Source
from sigtrack.store.sources import SourceState
from sigtrack.store.subprojects.git import repo_of


def is_hidden_git(source: Source | SourceState) -> bool:
    return source.kind == Source.Kind.GIT and repo_of(source.name) in visibility.hidden()


def is_lost(source: Source | SourceState) -> bool:
    """Tell whether it fails for a repository that only sigs.yaml names, and that may be no more."""
    config, name = settings.SIGTRACK, source.name
    if source.state != Source.State.FAILED:
        return False
    if source.kind == Source.Kind.GIT:
        return bool((repo := repo_of(name)) and not config.of_repo(repo).git)
    is_named = source.kind != Source.Kind.GITHUB or name in config.polled_repos
    return not is_named and (not source.last_success_at or name in visibility.hidden())
