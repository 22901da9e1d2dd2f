"""Look up each repository's SIGs and conventions. Like OWNERS, they are today's for every date."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from django.conf import settings

from sigtrack.domain.items import REPO_NAME, ItemType
from sigtrack.domain.sigs import ALL_SIGS
from sigtrack.store import sources
from sigtrack.store.cache import Version, cached
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.models import Item

# Prow puts needs-triage on every issue where triage is the custom, so the two cases lie far apart.
_ISSUES_SAMPLED = 200
_CUSTOMARY = 0.1


@cached(Version.GIT)
def owning_sigs() -> Mapping[str, tuple[str, ...]]:
    """Return, for each repository, the SIGs to which every item in it belongs."""
    config, found = settings.SIGTRACK, defaultdict(list)
    for sig in known_sigs().values():
        for repo in dict.fromkeys(repo for each in sig.subprojects for repo in each.repos):
            # All the SIGs work in these two, whoever keeps their root.
            if repo not in (config.kubernetes.roles.code, config.enhancements_repo):
                found[repo].append(sig.name)
    said = {repo: list(x.sigs) for repo, x in config.file.repos.items() if x.sigs is not None}
    owners = found | said
    for group, table in config.file.sigs.items():
        for name in table.subprojects:
            # A group follows another's subproject beside its owners, and not in their place.
            for repo in () if _listed(group, name) else repos_named(group, name):
                owners[repo] = list(dict.fromkeys([*owners.get(repo, ()), group]))
    return MappingProxyType({repo: tuple(x) for repo, x in owners.items() if x})


def home_of(repo: str) -> str:
    """Return the SIG under which a repository is shown: a followed one, if one has it."""
    owners, followed = owning_sigs().get(repo, ()), settings.SIGTRACK.sigs
    return next((x for x in (*followed, *owners) if x in owners), ALL_SIGS)


def repos_named(sig: str, name: str) -> tuple[str, ...]:
    """Return the repositories that a name in a group's `subprojects` stands for.

    It is the group's own subproject, a repository as OWNER/NAME, or the one subproject or
    repository of that name in any other group.
    """
    if own := _listed(sig, name):
        return own
    name, groups = name.lower(), known_sigs()
    if REPO_NAME.fullmatch(name):
        meant: set[tuple[str, ...]] = {(name,)}
    else:
        every = (x for each in groups.values() for y in each.subprojects for x in y.repos)
        meant = {found for other in groups if (found := _listed(other, name))}
        meant = meant or {(repo,) for repo in every if repo.partition("/")[2] == name}
    only = meant.pop() if len(meant) == 1 else ()
    return tuple(repo for repo in only if repo not in settings.SIGTRACK.kubernetes.repos)


def name_to_follow(sig: str, repos: Sequence[str]) -> str:
    """Return the plainest name by which a group's `subprojects` can take in these repositories."""
    listed = (x for each in known_sigs().values() for x in each.subprojects)
    names = [*(x.name for x in listed if set(x.repos) == set(repos)), repos[0].partition("/")[2]]
    return next((x for x in names if set(repos_named(sig, x)) == set(repos)), repos[0])


def _listed(sig: str, name: str) -> tuple[str, ...]:
    subprojects = group.subprojects if (group := known_sigs().get(sig)) else ()
    return tuple(x for each in subprojects if each.name.lower() == name.lower() for x in each.repos)


def held() -> set[str]:
    """Return the repositories that are polled, or were polled or loaded."""
    return {*sources.polled_repos(), *(row.repo for row in sources.covered())}


def to_poll() -> tuple[str, ...]:
    config = settings.SIGTRACK
    owned = owning_sigs() if config.subprojects else {}
    named = (
        repo
        for sig, table in config.file.sigs.items()
        for name in table.subprojects
        for repo in repos_named(sig, name)
    )
    return tuple(dict.fromkeys((*config.polled_repos, *filter(_is_followed, owned), *named)))


def sigs_to_fetch(repo: str) -> tuple[str, ...]:
    """Return the SIGs whose labels mark what is wanted of a repository, or ALL_SIGS for all."""
    config = settings.SIGTRACK
    is_whole = ALL_SIGS in config.sigs or _is_followed(repo) or repo not in config.polled_repos
    is_named = any(config.of_sig(sig).subprojects for sig in owning_sigs().get(repo, ()))
    return (ALL_SIGS,) if is_whole or is_named else config.sigs


def unknown_subprojects() -> list[tuple[str, str]]:
    """Return each SIG and subproject in the settings whose name leads to no repository."""
    known = known_sigs()
    return [
        (sig, name)
        for sig, table in settings.SIGTRACK.file.sigs.items()
        if sig in known
        for name in table.subprojects
        if not repos_named(sig, name)
    ]


@cached(Version.DATA)
def uses_triage_labels(repo: str) -> bool:
    config = settings.SIGTRACK
    if (said := config.of_repo(repo).triage_labels) is not None:
        return bool(said)
    if config.project_of(repo).requires_triage_labels:
        return True
    issues = Item.objects.filter(repo=repo, type=ItemType.ISSUE).order_by("-number")
    sample = list(issues.values_list("labels", flat=True)[:_ISSUES_SAMPLED])
    # A question to the reporter is asked in the same way everywhere.
    marks = {"needs-triage", config.labels.accepted.lower()}
    using = sum(not marks.isdisjoint(map(str.lower, labels)) for labels in sample)
    return using > _CUSTOMARY * len(sample)


def _is_followed(repo: str) -> bool:
    followed = settings.SIGTRACK.sigs
    return any(sig in followed or ALL_SIGS in followed for sig in owning_sigs().get(repo, ()))
