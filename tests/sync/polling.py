"""Running GitHub steps on a clock of the test's own, and comparing the result with a load."""

import tempfile
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from django.db import transaction

from sigtrack import clock
from sigtrack.store import models
from sigtrack.store.items.save import read_items
from sigtrack.store.models import Source
from sigtrack.sync import archives
from sigtrack.sync.runner import run_step
from sigtrack.sync.sources import register
from tests.invented import CODE, ENHANCEMENTS, at, pull, write_archive
from tests.project import export, numbers, polled

TOKEN = "ghp_inventedsecret0123456789"
TODAY = at("2021-07-01")
GITHUB = Source.Kind.GITHUB
_MAX_STEPS = 2000


class Poller:
    """Its clock starts at the real one, which is years ahead of the stand-in's."""

    def __init__(self, only=None):
        self.now = clock.now()
        self.only = only  # a repository, so that a test knows whose request a fault will hit

    def start(self, **options):
        register(GITHUB, self.now, **options)
        if self.only:
            Source.objects.filter(kind=GITHUB).exclude(name=self.only).update(due_at=None)

    def step(self):
        """Run the next step, skipping any wait. None means all are caught up or have failed."""
        sources = Source.objects.filter(kind=GITHUB, due_at__isnull=False)
        at_work = sources.exclude(state__in=(Source.State.CURRENT, Source.State.FAILED))
        if source := at_work.order_by("due_at").first():
            self.now = max(self.now, source.due_at)
        return run_step(GITHUB, self.now)

    def finish(self):
        for _ in range(_MAX_STEPS):
            if not self.step():
                return
        raise AssertionError("the sync does not end")

    def sync(self, **options):
        self.start(**options)
        self.finish()

    def later(self, **duration):
        """Carry on after a while, as a poller that was never restarted."""
        self.now += timedelta(**duration)
        self.finish()


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def load(records, read_through=None):
    with tempfile.TemporaryDirectory() as folder:
        path = write_archive(Path(folder) / "items.jsonl", records, read_through)
        return archives.load(path, clock.now())


def load_whole(records, repos=(CODE, ENHANCEMENTS)):
    """Load the records as all that there is, so that an empty list counts as zero."""
    load(records)
    Source.objects.exclude(kind=Source.Kind.GIT).delete()
    for repo in repos:
        polled("2000-01-01", "2030-01-01", sig="all", repo=repo)


def reports(as_of=TODAY, sig="node"):
    """Return the reports without their coverage, which differs between a poll and an archive."""
    return {
        name: export(name, sig, as_of=as_of.isoformat(), release="1.22") | {"coverage": None}
        for name in ("triage", "weekly", "burndown")
    }


def reports_of_loading(records, as_of=TODAY, sig="node", **whole):
    with rolled_back():
        models.Item.objects.all().delete()
        load_whole(records, **whole)
        return reports(as_of, sig)


def pulls(count, created="2021-06-28", first=1):
    return [pull(number, created) for number in range(first, first + count)]


def stored(repo=CODE):
    return {item.number: item for item in read_items(models.Item.objects.filter(repo=repo))}


def open_pulls(as_of="now"):
    return numbers(export("triage", as_of=as_of)["pull_requests"])


def status(name=CODE):
    return next(row for row in export("status")["sources"] if row["name"] == name)


def problems():
    return [(problem["subject"], problem["message"]) for problem in export("status")["problems"]]
