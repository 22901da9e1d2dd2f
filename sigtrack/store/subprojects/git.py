"""Store and read the subprojects' tags and branches. A hidden repository seems to have none."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

from django.conf import settings
from pydantic import TypeAdapter

from sigtrack.domain.items import GITHUB_URL
from sigtrack.domain.releases import Release
from sigtrack.domain.subprojects.refs import GitRef, Merge, bases, minor_tags
from sigtrack.store import models, repos
from sigtrack.store.cache import Version, cached, writing
from sigtrack.store.files.sigs import known_sigs
from sigtrack.store.items import visibility

_SUFFIX = ".git"
_MERGES = TypeAdapter(tuple[Merge, ...])


def source_name(repo: str) -> str:
    return repo + _SUFFIX


def repo_of(source: str) -> str | None:
    """Return the subproject whose git a source reads, if it reads one's."""
    return source.removesuffix(_SUFFIX) if "/" in source and source.endswith(_SUFFIX) else None


def locations() -> dict[str, str]:
    """Return where each subproject's git is read from."""
    config = settings.SIGTRACK
    listed = {x for sig in known_sigs().values() for each in sig.subprojects for x in each.repos}
    may_ask = config.is_online or config.github_web_url != GITHUB_URL
    usual = {x: f"{config.github_web_url}/{x}" for x in repos.to_poll() if may_ask and x in listed}
    said = {repo: each.git for repo, each in config.file.repos.items() if each.git}
    left_out = {*config.kubernetes.repos, *visibility.hidden()}
    return {repo: url for repo, url in (usual | said).items() if repo not in left_out}


@cached(Version.DATA)
def held() -> frozenset[str]:
    """Return the repositories whose git has been read, hidden or not."""
    return frozenset(models.GitRef.objects.values_list("repo", flat=True).distinct())


@cached(Version.DATA)
def refs(repo: str) -> tuple[GitRef, ...]:
    rows = models.GitRef.objects.filter(visibility.not_hidden(), repo=repo).order_by("at", "name")
    return tuple(GitRef(*row) for row in rows.values_list("name", "is_tag", "commit", "at"))


@cached(Version.DATA)
def merges(repo: str, ref: GitRef) -> tuple[Merge, ...]:
    """Return the pull requests that a ref has beyond the tag before it, oldest first."""
    rows = models.GitRef.objects.filter(repo=repo, name=ref.name, is_tag=ref.is_tag)
    return _MERGES.validate_json(rows.values_list("merges", flat=True).first() or "[]")


@cached(Version.DATA)
def released_in(repo: str, release: Release) -> Mapping[int, Release]:
    """Map each pull request in a minor release up to this one to the last that brought it."""
    tags = [(x, tag) for x, tag in minor_tags(refs(repo)).items() if x <= release]
    return MappingProxyType({m.number: x for x, tag in tags for m in merges(repo, tag)})


def left_for_later(repo: str, tag: GitRef) -> set[int]:
    """Return the pull requests that the next minor release has, or else the main branch."""
    following = (
        x for x, base in bases(refs(repo)).items() if base == tag and x.release != tag.release
    )
    return {merge.number for ref in following for merge in merges(repo, ref)}


def stored_ranges(repo: str) -> dict[GitRef, str | None]:
    rows = models.GitRef.objects.filter(repo=repo).defer("merges")
    return {GitRef(row.name, row.is_tag, row.commit, row.at): row.base for row in rows}


@writing(Version.DATA)
def save_refs(
    source: models.Source,
    repo: str,
    read: Mapping[GitRef, tuple[str | None, Sequence[Merge]]],
    outdated: Collection[GitRef],
) -> None:
    """Replace the outdated refs by those that were read, each with its base and its merges."""
    for ref in outdated:
        models.GitRef.objects.filter(repo=repo, name=ref.name, is_tag=ref.is_tag).delete()
    models.GitRef.objects.bulk_create(
        (
            models.GitRef(
                source=source,
                repo=repo,
                name=ref.name,
                is_tag=ref.is_tag,
                commit=ref.commit,
                at=ref.at,
                base=base,
                merges=_MERGES.dump_json(tuple(found)).decode(),
            )
            for ref, (base, found) in read.items()
        ),
        batch_size=50,
    )
