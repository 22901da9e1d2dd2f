"""Read the KEP files at the heads of pull requests, which the main branch does not show yet."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max, Q

from sigtrack.domain.items import ItemType, State
from sigtrack.domain.keps.links import keps_changed
from sigtrack.sources.formats.kep_template import Template
from sigtrack.sources.git import GitError, Mirror, PullHead
from sigtrack.store.files.kinds import ENHANCEMENTS, recognise
from sigtrack.store.models import Item, ProposedRevision, Source
from sigtrack.sync.git.parsing import fill, template_up_to

_CLOSED_WITHIN = timedelta(weeks=36)  # about two release cycles


@dataclass
class Proposals:
    seen: dict[int, str]  # by pull request: a digest of the head and the paths last read
    added: list[ProposedRevision] = field(default_factory=list)


@dataclass(frozen=True)
class _Pull:
    number: int
    created_at: datetime
    paths: list[str]

    def digest(self, head: str) -> str:
        """Digest the paths too, as GitHub may list a new file after git has shown the push."""
        return hashlib.sha256(repr((head, self.paths)).encode()).hexdigest()[:12]


def read_proposals(
    source: Source, mirror: Mirror, seen: dict[int, str], now: datetime
) -> Proposals:
    pulls = list(_held_pulls())
    heads = mirror.fetch_pulls([pull.number for pull in pulls]) if pulls else {}
    pulls = [pull for pull in pulls if pull.number in heads]
    result = Proposals({pull.number: seen[pull.number] for pull in pulls if pull.number in seen})
    changed = [x for x in pulls if x.digest(heads[x.number].commit) != seen.get(x.number)]
    if not changed:
        return result
    mirror.keep({pull.number: heads[pull.number].commit for pull in changed})
    with mirror.blobs() as read_blob:
        template = template_up_to(mirror, None, read_blob)
        for pull in changed:
            head = heads[pull.number]
            blobs = mirror.files(head.commit, pull.paths)
            for row in _new_rows(source, pull, head, list(blobs), now):
                _fill(row, blobs[row.path], read_blob, template)
                result.added.append(row)
            result.seen[pull.number] = pull.digest(head.commit)
    return result


def parse_again(source: Source, mirror: Mirror) -> list[ProposedRevision]:
    """Parse the stored versions with today's parsers. Only our clone has a replaced head."""
    rows = list(source.proposed_revisions.order_by("pk"))
    if not rows:
        return []
    with mirror.blobs() as read_blob:
        template = template_up_to(mirror, None, read_blob)
        for row in rows:
            try:
                _fill(row, mirror.files(row.commit, [row.path])[row.path], read_blob, template)
            except GitError:
                continue  # the clone was made anew, so the earlier reading is all there is
    return rows


def _held_pulls() -> Iterator[_Pull]:
    held = Item.objects.filter(
        repo=settings.SIGTRACK.enhancements_repo, type=ItemType.PR, gone_at=None
    )
    if not (newest := held.aggregate(at=Max("updated_at"))["at"]):
        return
    recent = held.filter(Q(state=State.OPEN) | Q(updated_at__gte=newest - _CLOSED_WITHIN))
    for number, created_at, paths in recent.values_list("number", "created_at", "files"):
        of_keps = sorted(path for path in paths if recognise(ENHANCEMENTS, path))
        if of_keps and keps_changed(paths):
            yield _Pull(number, created_at, of_keps)


def _new_rows(
    source: Source, pull: _Pull, head: PullHead, paths: list[str], now: datetime
) -> Iterator[ProposedRevision]:
    stored = source.proposed_revisions.filter(pull_request=pull.number).order_by("start", "pk")
    # The author's clock dates the commit, and a force push can bring back an older one.
    start = max(min(head.at, now), pull.created_at)
    already = set()
    if latest := stored.last():
        start = max(start, latest.start)
        if latest.commit == head.commit:
            start = latest.start
            already = set(stored.filter(commit=head.commit, start=start).values_list("path"))
    for path in paths:
        if (path,) not in already:
            yield ProposedRevision(
                source=source, path=path, start=start, commit=head.commit, pull_request=pull.number
            )


def _fill(
    row: ProposedRevision, blob: str, read_blob: Callable[[str], bytes | None], template: Template
) -> None:
    if file := recognise(ENHANCEMENTS, row.path):
        fill(row, file, read_blob(blob), template)
