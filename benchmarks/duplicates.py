"""Measure how well the original of a duplicate is found, among Kueue's issues.

The model-labelled pairs are of 330 random issues, each with the earlier one that was nearest by
the TF-IDF of titles and bodies, or by the words of the titles, if any was near.
"""

import csv
from argparse import Namespace
from pathlib import Path

from benchmarks.measuring import print_table
from sigtrack import clock
from sigtrack.domain.items import ItemType, Ref
from sigtrack.reports.triage.similar import earlier_issues
from sigtrack.store import models
from sigtrack.store.items.by_ref import items_as_of
from sigtrack.store.items.similar import originals
from sigtrack.sync import archives
from tests.shared_data import DATA

_ARCHIVE = DATA / "github" / "kueue.jsonl.gz"


def run(_: Namespace) -> None:
    if not _ARCHIVE.is_file():
        print(
            "\nDuplicates skipped: SIGTRACK_TEST_DATA names no folder with github/kueue.jsonl.gz."
        )
        return
    archives.load(_ARCHIVE, clock.now())
    labelled = _read(Path(__file__).with_name("kueue_pairs.csv"))
    kinds = {
        "Called duplicates in Kueue's threads": _read(DATA / "expected" / "kueue-duplicates.csv"),
        "Model-labelled duplicates": [pair for pair in labelled if pair[2]],
        "Model-labelled others": [pair for pair in labelled if not pair[2]],
    }
    rows = [{"Pairs": kind} | _counts(pairs) for kind, pairs in kinds.items()]
    print_table("On the day that the later issue was opened", rows)
    issues = models.Item.objects.filter(type=ItemType.ISSUE).values_list("repo", "number")
    marked = originals([Ref(*row) for row in issues], clock.now())
    print(f"\n{len(marked)} of all {len(issues):,} issues may repeat another.")


def _read(path: Path) -> list[list[int]]:
    with path.open() as file:
        return [[int(cell) for cell in row] for row in list(csv.reader(file))[1:]]


def _counts(pairs: list[list[int]]) -> dict[str, str]:
    shown = likely = astray = 0
    for later, earlier, *_ in pairs:
        row = models.Item.objects.get(number=later)
        [issue] = items_as_of([Ref(row.repo, later)], row.created_at).values()
        for other in earlier_issues(issue, row.body, row.created_at):
            shown += other.number == earlier
            likely += other.is_likely and other.number == earlier
            astray += other.is_likely and other.number != earlier
    return {
        "In all": str(len(pairs)),
        "Among the three": str(shown),
        "May repeat it": str(likely),
        "May repeat another": str(astray),
    }
