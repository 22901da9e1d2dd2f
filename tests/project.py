"""An invented project to fill through the ordinary imports, and to read through the exports."""

import json
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from uuid import uuid4

from sigtrack import clock
from sigtrack.catalog import REPORTS, build_report
from sigtrack.domain.ci.jobs import JobState, Reading
from sigtrack.domain.entries import Entry
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.exports.json import to_json
from sigtrack.store import ci
from sigtrack.store.entries import every_entry, merge
from sigtrack.store.models import Source
from sigtrack.sync import archives
from sigtrack.sync.foreground import catch_up
from sigtrack.sync.git import step as git
from sigtrack.sync.kinds import SOURCE_KINDS
from sigtrack.sync.leases import Lease
from tests.gitobjects import BorrowingMirror
from tests.gitrepo import GitRepo, schedule_md
from tests.invented import CODE, at, write_archive

SCHEDULE_1_22 = schedule_md("2021-04-26", "2021-05-14", "2021-07-09", "2021-08-04")
SIGS_YAML = """\
sigs:
- dir: sig-node
  name: Node
  leadership: {chairs: [{github: cleo_chair}]}
  meetings:
  - {description: Main, day: Tuesday, time: "10:00", tz: PT (Pacific Time), frequency: weekly}
- dir: sig-storage
  name: Storage
  leadership: {chairs: [{github: stef_storage}]}
"""


class Project:
    """A project starts with two SIGs and the schedule of 1.22. Call `sync_git` after committing."""

    def __init__(self, folder, configure):
        self.folder = folder
        self.enhancements = GitRepo(folder / "enhancements")
        self.release = GitRepo(folder / "sig-release")
        self.community = GitRepo(folder / "community")
        self._configure = configure
        self.enhancements.commit("2020-01-01", {"README.md": "Invented"})
        self.release.commit("2021-04-01", {"releases/release-1.22/README.md": SCHEDULE_1_22})
        self.community.commit("2020-01-01", {"sigs.yaml": SIGS_YAML})
        configure(
            enhancements_git=str(self.enhancements.folder),
            release_git=str(self.release.folder),
            community_git=str(self.community.folder),
        )

    @cached_property
    def website(self):
        """It is read only in the tests that ask for it."""
        self._configure(website_git=str(self.folder / "website"))
        return GitRepo(self.folder / "website")

    @contextmanager
    def lent(self, folder, configure):
        """Give the project to one test, and take back its commits afterwards."""
        lent = copy(self)
        lent.folder, lent._configure = folder, configure
        with self.enhancements.rewound(), self.release.rewound(), self.community.rewound():
            yield lent

    def load(self, *records):
        return archives.load(write_archive(self.folder / "items.jsonl", records), clock.now())


def enter(moment, content, author="cleo_chair"):
    entry = Entry(uuid4().hex, at(moment), author, content)
    save_entry(entry)
    return entry


def save_entry(entry):
    merge(EntryHistory.of(entry))


def all_entries():
    """Return each entry as it stands now, retracted or not."""
    return [history.latest for history in every_entry()]


def polled(since, through, sig="node", repo=CODE):
    """Record that polling has covered the SIG for that time."""
    source = Source.objects.create(kind=Source.Kind.GITHUB, name=repo, due_at=at(through))
    source.coverage.create(repo=repo, sig=sig, since=at(since), through=at(through))


def job_fails(tab, moment):
    ci.save_reading(Reading("sig-node-all", moment, moment, "sig-node"))
    ci.save_state(JobState("sig-node-all", tab, moment, "failing"))


class _Uncontested(Lease):
    def renew(self):
        return True


def sync_git():
    """Run each git source's step. The queue and its leases, which cost more, need `real_sync`."""
    if git.Mirror is BorrowingMirror:
        known = {source.name: source for source in Source.objects.filter(kind=Source.Kind.GIT)}
        for name in SOURCE_KINDS[Source.Kind.GIT].names():
            source = known.get(name) or Source.objects.create(kind=Source.Kind.GIT, name=name)
            SOURCE_KINDS[source.kind].step(source, _Uncontested(name, "test"), clock.now())
    else:
        for _ in catch_up(Source.Kind.GIT):
            pass


def export(report, sig="node", **options):
    """Return a report as its JSON."""
    texts = {name: str(value) for name, value in options.items()}
    return json.loads(to_json(build_report(report, sig, texts, clock.now())))


def options_for(report, **options):
    """Keep the options that a report takes, and add what it cannot do without."""
    needed = {
        "kep": {"kep": "100"},
        "person": {"person": "ana_author"},
        "item": {"item": f"{CODE}#1"},
        "search": {"q": "invented"},
    }
    taken = (*REPORTS[report].options, "list", "sort")
    return needed.get(report, {}) | {key: x for key, x in options.items() if key in taken}


def numbers(rows):
    return sorted(row["number"] for row in rows)
