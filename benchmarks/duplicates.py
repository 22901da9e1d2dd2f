"""How well similar issues are found, on model-labelled pairs of Kueue's issues.

The pairs are of 330 random issues, each with the earlier one that was nearest by the TF-IDF of
titles and bodies, or by the words of the titles, if any was near.
"""

import csv
from argparse import Namespace
from pathlib import Path

from benchmarks.measuring import print_table
from sigtrack import clock
from sigtrack.domain.items import Ref
from sigtrack.reports.triage.similar import similar_issues
from sigtrack.store import models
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
    rows = {x: {"Pairs": 0, "Shown as similar": 0, "Called likely": 0} for x in ("1", "0")}
    with Path(__file__).with_name("kueue_pairs.csv").open() as file:
        for pair in csv.DictReader(file):
            issue = models.Item.objects.get(number=pair["issue"])
            [found] = similar_issues(
                [(Ref(issue.repo, issue.number), issue.title)], issue.created_at
            )
            same = [each for each in found if each.number == int(pair["earlier"])]
            counts = rows[pair["is_duplicate"]]
            counts["Pairs"] += 1
            counts["Shown as similar"] += len(same)
            counts["Called likely"] += sum(each.is_likely for each in same)
    kinds = {"1": "Duplicates", "0": "Others"}
    table = [{"Kind": kinds[x]} | {name: str(n) for name, n in rows[x].items()} for x in rows]
    print_table("On the day that the later issue was opened", table)
