"""Compare KEPs' outcomes from the real git sources alone with each release's announcement."""

from argparse import Namespace
from collections import Counter

from benchmarks.git_import import use_real_bundles
from benchmarks.measuring import print_table
from benchmarks.scratch import sync
from sigtrack import clock
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.keps.outcomes import Outcome
from sigtrack.domain.releases import Release
from sigtrack.reports.retro.keps import OutcomeRow
from sigtrack.reports.retro.report import retro_report
from sigtrack.reports.scope import resolve_scope
from sigtrack.store.cache import Version, writing
from sigtrack.store.files.kinds import FileKind
from sigtrack.store.models import FileRevision, Source

_FIRST, _FIRST_TO_LIST_EVERY_STABLE = Release(1, 21), Release(1, 24)


def run(_: Namespace) -> None:
    if not use_real_bundles():
        return
    sync(Source.Kind.GIT)
    scope = resolve_scope("all", {}, clock.now())
    posts = {x: post.content for x, post in scope.releases.public_record.announcements.items()}
    rows = []
    for release in (each for each in scope.releases.days if each >= _FIRST):
        counts = Counter(row.outcome for row in _outcomes(release))
        shown = (Outcome.SHIPPED, Outcome.MISSED, Outcome.UNKNOWN)
        rows.append(
            {"Release": str(release)}
            | {each.label: str(counts[each]) for each in shown}
            | {"Announced": str(posts[release].total) if release in posts else "not read"}
        )
    print_table("Outcomes", rows)

    with writing(Version.GIT):
        FileRevision.objects.filter(kind=FileKind.ANNOUNCEMENT).delete()
    listed, found = set(), {}
    for release in (each for each in posts if each >= _FIRST_TO_LIST_EVERY_STABLE):
        listed |= {(str(release), n) for n, x in posts[release].stages.items() if x is Stage.STABLE}
        stable = (row for row in _outcomes(release) if row.stage is Stage.STABLE)
        found |= {(str(release), row.number): row.outcome for row in stable}
    shipped = {each for each in found if found[each] is Outcome.SHIPPED}
    missed = {each for each in listed if found.get(each) is Outcome.MISSED}
    print(f"\nWith the announcements withheld, of the {len(listed)} graduations that they list:")
    print(f"found: {len(listed & shipped)}; unknown or unseen: {len(listed - shipped - missed)}")
    print(f"called missed: {sorted(missed)}")
    print(f"called shipped, and not listed: {sorted(shipped - listed)}")


def _outcomes(release: Release) -> tuple[OutcomeRow, ...]:
    return retro_report(resolve_scope("all", {"release": str(release)}, clock.now())).keps
