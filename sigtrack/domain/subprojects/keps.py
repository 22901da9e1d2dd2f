"""Find which of a subproject's own KEPs a file or a pull request is about."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches

from sigtrack.domain.history.replay import Span
from sigtrack.domain.items import Files, Item, Role
from sigtrack.domain.keps.citations import HTML_COMMENT, keps_in_title
from sigtrack.domain.keps.links import MOST_KEPS, Basis, Claim
from sigtrack.domain.keps.metadata import Stage

KEPS_FOLDER = "keps"

_FOLDER = re.compile(r"keps/(?!0+-)(\d{1,6})-[^/]*/", re.ASCII)
_METADATA = re.compile(rf"{_FOLDER.pattern}kep\.ya?ml", re.ASCII)
_LINK = re.compile(r"(?:github\.com/([\w.-]{1,100}/[\w.-]{1,100})/\S{0,100}?)?\bkeps/(\d{1,6})-")
_PROSE = re.compile(r"(?:keps|site|docs?)/|.*\.md$")
_PROMOTES = re.compile(r"\b(?:promot|graduat)", re.IGNORECASE)
_SAME_NAME = 0.95  # as a long name with one letter missing is
_TO_STAGE = re.compile(r"\b(?:to|as) (beta|stable|ga)\b", re.IGNORECASE)


def kep_of_file(path: str) -> int | None:
    found = _FOLDER.match(path)
    return int(found[1]) if found else None


def is_metadata(path: str) -> bool:
    return bool(_METADATA.fullmatch(path))


def own_keps_changed(paths: Iterable[str]) -> list[int]:
    """Return the KEPs whose files are among the paths. A sweep has none."""
    numbers = sorted(set(filter(None, map(kep_of_file, paths))))
    return [] if len(numbers) > MOST_KEPS else numbers


def own_claims_of(pull: Item, spans: Sequence[Span]) -> Iterator[Claim]:
    """A pull request's description and files are today's, so they count from its creation."""
    ref, created = pull.ref, pull.created_at
    yield from (Claim(kep, ref, Basis.FILES, created) for kep in own_keps_changed(pull.files))
    named = {kep: x.start for x in reversed(spans) for kep in keps_in_title(x.snapshot.title)}
    yield from (Claim(kep, ref, Basis.TITLE, since) for kep, since in named.items())
    text = HTML_COMMENT.sub(" ", pull.body) if "kep" in pull.body.lower() else ""
    links = _LINK.findall(text) if "keps/" in text else ()
    linked = {int(n) for repo, n in links if repo.lower() in ("", pull.repo)}
    linked.update(keps_in_title(text))
    if len(linked) <= MOST_KEPS:
        yield from (Claim(kep, ref, Basis.BODY, created) for kep in sorted(linked))


def role_by_files(files: Files | None, *, changes_a_kep: bool) -> Role:
    """One repository holds the KEPs, the code and the docs, so only the files tell them apart."""
    paths = files.paths if files else ()
    if not all(map(_PROSE.match, paths)) or not (paths or changes_a_kep):
        return Role.CODE
    return Role.KEP if changes_a_kep else Role.DOCS


def gates_promoted(title: str, gates: Collection[str]) -> list[str]:
    """Return those of the lower-case names that a promotion's title holds, even if misspelt."""
    words = re.findall(r"\w+", title.lower()) if stage_promoted_to(title) else []
    return [x for word in words for x in get_close_matches(word, gates, cutoff=_SAME_NAME)]


def stage_promoted_to(title: str) -> Stage | None:
    """Read a title like "Promote Foo to Beta"."""
    if not (_PROMOTES.search(title) and (found := _TO_STAGE.search(title))):
        return None
    return Stage.BETA if found[1].lower() == "beta" else Stage.STABLE
