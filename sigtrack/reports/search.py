"""The KEPs, items, people and SIGs that a search may mean."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.conf import settings

from sigtrack.domain.entries import LOGIN, ActionItem, Wrangler
from sigtrack.domain.items import Ref
from sigtrack.domain.keps.metadata import KepMetadata
from sigtrack.domain.reviews.owners import is_unknown_alias
from sigtrack.domain.search import Query
from sigtrack.domain.sigs import match_sig, unlisted_sig
from sigtrack.reports.scope import Scope
from sigtrack.store import entries, repos
from sigtrack.store.files.owners import owners
from sigtrack.store.files.sigs import sigs
from sigtrack.store.items import search
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.keps import keps


class HitKind(StrEnum):
    SIG = "sig"
    PERSON = "person"
    KEP = "kep"
    ITEM = "item"


@dataclass(frozen=True)
class Hit:
    kind: HitKind
    key: str | int | Ref
    title: str
    about: str = ""
    is_exact: bool = False


def find(query: Query, scope: Scope, most: int) -> list[Hit]:
    """At most `most` of each kind, exact ones first."""
    if not query.words:
        return []
    as_of = scope.as_of
    if query.number is not None:
        return list(_numbered(query, query.number, as_of))
    files = sorted(keps.current_metadata(as_of), key=lambda file: -file[0])
    groups = (
        _sigs(query, scope),
        _people(query, as_of, most),
        (_kep(n, m.title, m) for n, m in files if query.matches(_searchable(m))),
        _items(search.with_words(" ".join(query.words), as_of, most), as_of),
    )
    hits: dict[tuple[HitKind, object], Hit] = {}
    for hit in (hit for group in groups for hit in _exact_first(group)[:most]):
        hits.setdefault((hit.kind, hit.key), hit)  # a KEP may match by its file and by its issue
    return _exact_first(sorted(hits.values(), key=lambda hit: list(HitKind).index(hit.kind)))


def is_seen(login: str, as_of: datetime) -> bool:
    """Whether anything names them. If nothing does, the login is probably mistyped."""
    key = login.lower()
    named = (*search.logins(key, as_of, 1), *_in_files(as_of))
    return key in map(str.lower, named) or bool(keps.mentioning(login))


def _in_files(as_of: datetime) -> Iterator[str]:
    """Everyone whom a KEP, sigs.yaml or OWNERS names."""
    for _, file in keps.current_metadata(as_of):
        yield from (*file.authors, *file.reviewers, *file.approvers)
    yield from keps.prr_approvers(as_of)
    yield from (login for sig in sigs().values() for login in sig.leads)
    for each in map(owners, repos.held()):
        yield from each.serving | each.emeritus | each.expand(each.aliases)


def _exact_first(hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: not hit.is_exact)


def _numbered(query: Query, number: int, as_of: datetime) -> Iterator[Hit]:
    roles = settings.SIGTRACK.roles

    def is_meant(repo: str) -> bool:
        return not query.repo or roles.expand(query.repo) in (repo, repo.partition("/")[2])

    found = keps.keps([number], as_of)[:1] if is_meant(roles.enhancements) else []
    yield from (_kep(number, kep.title, kep.metadata, is_exact=True) for kep in found)
    refs = [] if query.only_keps else search.with_number(number, as_of)
    shown = Ref(roles.enhancements, number) if found else None
    yield from _items([r for r in refs if is_meant(r.repo) and r != shown], as_of, is_exact=True)


def _sigs(query: Query, scope: Scope) -> Iterator[Hit]:
    known = {name: unlisted_sig(name) for name in settings.SIGTRACK.sigs} | scope.known_sigs
    named = match_sig("-".join(query.words))
    for name, sig in known.items():
        if name == named or query.matches(f"{sig.full_title} {name}"):
            yield Hit(HitKind.SIG, name, sig.full_title, is_exact=name == named)


def _people(query: Query, as_of: datetime, most: int) -> Iterator[Hit]:
    if len(query.words) > 1:
        return
    [part] = query.words
    named = (x for x in _in_files(as_of) if x.lower().startswith(part) and not is_unknown_alias(x))
    entered = (
        *(entry.content.login for entry in entries.in_force(as_of, Wrangler)),
        *(entry.content.owner for entry in entries.in_force(as_of, ActionItem)),
    )
    logins = [
        *(x for x in entered if x.lower().startswith(part)),
        *named,
        *search.logins(part, as_of, most),
    ]
    for lower, login in sorted({x.lower(): x for x in logins if LOGIN.fullmatch(x)}.items()):
        yield Hit(HitKind.PERSON, login, login, is_exact=lower == part)


def _searchable(metadata: KepMetadata) -> str:
    return " ".join([metadata.title, *(gate.name for gate in metadata.feature_gates)])


def _kep(number: int, title: str, file: KepMetadata | None, *, is_exact: bool = False) -> Hit:
    facts = (file.owning_sig, file.stage, file.latest_milestone) if file else ()
    return Hit(HitKind.KEP, number, title, " · ".join(map(str, filter(None, facts))), is_exact)


def _items(refs: list[Ref], as_of: datetime, *, is_exact: bool = False) -> Iterator[Hit]:
    items = items_as_of(refs, as_of)
    for item in filter(None, map(items.get, refs)):
        if item.ref.repo == settings.SIGTRACK.enhancements_repo and not item.is_pull:
            yield Hit(HitKind.KEP, item.ref.number, item.snapshot.title, "tracking issue", is_exact)
            continue
        about = f"{item.snapshot.state} {'pull request' if item.is_pull else 'issue'}"
        yield Hit(HitKind.ITEM, item.ref, item.snapshot.title, about, is_exact)
