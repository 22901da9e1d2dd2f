"""Look up each repository's SIGs and conventions. Like OWNERS, they are today's for every date."""

from collections import defaultdict
from collections.abc import Mapping
from types import MappingProxyType

from django.conf import settings

from sigtrack.domain.items import ItemType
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
    return MappingProxyType({repo: tuple(x) for repo, x in (found | said).items() if x})


def owned_by(sig: str) -> list[str]:
    return sorted(repo for repo, names in owning_sigs().items() if sig in names)


def held() -> set[str]:
    """Return the repositories that are polled, or were polled or loaded."""
    return {*sources.polled_repos(), *(row.repo for row in sources.covered())}


def to_poll() -> tuple[str, ...]:
    config = settings.SIGTRACK
    owned = owning_sigs() if config.subprojects else {}
    named = (
        repo
        for sig in known_sigs().values()
        for subproject in sig.subprojects
        if subproject.name.lower() in map(str.lower, config.of_sig(sig.name).subprojects)
        for repo in subproject.repos
    )
    return tuple(dict.fromkeys((*config.polled_repos, *filter(_is_followed, owned), *named)))


def sigs_to_fetch(repo: str) -> tuple[str, ...]:
    """Return the SIGs whose labels mark what is wanted of a repository, or ALL_SIGS for all."""
    config = settings.SIGTRACK
    is_whole = ALL_SIGS in config.sigs or _is_followed(repo) or repo not in config.polled_repos
    is_named = any(config.of_sig(sig).subprojects for sig in owning_sigs().get(repo, ()))
    return (ALL_SIGS,) if is_whole or is_named else config.sigs


def unknown_subprojects() -> list[tuple[str, str]]:
    """Return each SIG and subproject in the settings for which sigs.yaml has no repository."""
    known = known_sigs()
    return [
        (sig, name)
        for sig, table in settings.SIGTRACK.file.sigs.items()
        if sig in known
        for name in table.subprojects
        if not any(x.repos and x.name.lower() == name.lower() for x in known[sig].subprojects)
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
