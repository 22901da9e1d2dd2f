"""Say which release branches still take fixes, and when each was last released."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import PatchRelease
from sigtrack.domain.subprojects.refs import GitRef, Merge, minor_tags

_QUIET_FOR = timedelta(days=120)
_FAREWELL = timedelta(days=3)  # a branch gets its last patch around the release that ends it
_PATCHES_EVERY = timedelta(days=28)  # at the least, when they come on schedule


@dataclass(frozen=True)
class Unreleased:
    branch: GitRef
    tag: GitRef  # its last
    merges: tuple[Merge, ...]


def live_branches(
    refs: Collection[GitRef], merges: Callable[[GitRef], Sequence[Merge]], as_of: datetime
) -> Iterator[Unreleased]:
    """Yield a subproject's live branches, newest first. One whose release has no tag is a stray."""
    out = [(release, tag) for release, tag in minor_tags(refs).items() if tag.at <= as_of]
    for age, (release, _) in enumerate(reversed(out)):
        own = [ref for ref in refs if ref.release == release]
        if not (branches := [ref for ref in own if not ref.is_tag]):
            continue
        # `release-0.4` outranks `release-0.4.1`.
        branch = max(branches, key=lambda ref: (-ref.name.count("."), ref.at))
        since = as_of - _QUIET_FOR
        if age > 1:
            since = max(since, out[-1][1].at + _FAREWELL)
        if age and all(ref.at < since for ref in own):
            continue
        tags = sorted((ref for ref in own if ref.is_tag), key=lambda ref: ref.patch or 0)
        last = [tag for tag in tags if tag.at <= as_of][-1]
        later = (*tags[tags.index(last) + 1 :], branch)
        found = {x.number: x for ref in later for x in merges(ref) if x.at <= as_of}
        if not age or max([last.at, *(merge.at for merge in found.values())]) >= since:
            yield Unreleased(branch, last, tuple(found.values()))


def last_patch(
    release: Release, out_on: date, patches: Sequence[PatchRelease], today: date
) -> tuple[str, date] | None:
    """Return the name and day of a Kubernetes branch's last release, if the schedule tells."""
    dated = [(x.name, x.target_date) for x in patches if x.release == release and x.target_date]
    name, day = [(f"{release}.0", out_on), *(x for x in dated if x[1] < today)][-1]
    following = next((x for x in dated if x[1] >= today), None)
    if not name or not (number := name.rpartition(".")[2]).isdecimal():
        return None  # that day was only a plan
    if following and following[0]:  # the schedule may lack the patches between
        return (name, day) if following[0] == f"{release}.{int(number[:9]) + 1}" else None
    return (name, day) if dated and today < day + _PATCHES_EVERY * (2 if following else 1) else None
