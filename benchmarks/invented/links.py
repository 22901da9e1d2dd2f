"""Which pull requests implement which KEP."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from benchmarks.invented import world
from benchmarks.invented.keps import Kep
from sigtrack.domain.items import GITHUB_URL, Item, ItemType
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import sigs_of

_PULLS_PER_STAGE = 2


class Links:
    """Gives each stage of a KEP the first pull requests that its SIG opens in that cycle."""

    def __init__(self, keps: Iterable[Kep]) -> None:
        self._wanting: dict[tuple[str, Release], list[tuple[Kep, str]]] = defaultdict(list)
        self._listed: dict[int, list[str]] = defaultdict(list)
        for kep in keps:
            for stage, cycle in kep.stages.items():
                self._wanting[kep.sig, cycle.release] += [(kep, stage)] * _PULLS_PER_STAGE

    def citing(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            release = world.CYCLE.around(item.created_at).release
            wanting = self._wanting[min(sigs_of(item.labels)), release]
            if item.type is not ItemType.PR or not wanting:
                yield item
                continue
            kep, stage = wanting.pop()
            url = f"{GITHUB_URL}/{item.repo}/pull/{item.number}"
            self._listed[kep.number].append(f"- {stage} {release.milestone}\n  - Code: {url}")
            yield replace(item, body=f"{item.body}\nhttps://kep.k8s.io/{kep.number}")

    def listing(self, issues: Iterable[Item]) -> Iterator[Item]:
        """Once `citing` has run to its end."""
        return (replace(issue, body="\n".join(self._listed[issue.number])) for issue in issues)
