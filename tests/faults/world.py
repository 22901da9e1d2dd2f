"""What GitHub and the git remotes hold, and the reports of an undisturbed sigtrack."""

from datetime import timedelta

from sigtrack.store import models
from tests.fakehub import FakeHub
from tests.gitrepo import kep_yaml
from tests.invented import (
    CODE,
    ENHANCEMENTS,
    WEBSITE,
    at,
    comment,
    event,
    issue,
    labeled,
    milestoned,
    pull,
)
from tests.project import Project, export, polled, sync_git
from tests.sync.polling import load, rolled_back

REPORTS = ("triage", "weekly", "burndown", "keps")
OPEN_PULLS = range(1, 111)  # more than a page
MERGED_PULL = 111


class World:
    """Its clock moves only when something changes. Each change builds on those before it."""

    def __init__(self, folder):
        self.remotes = {}
        self.keps = Project(folder, self.remotes.update).enhancements
        self.hub = FakeHub(now=at("2021-07-01"))
        self.records = {}
        self._keps_added = 0
        planned = milestoned("2021-06-28", "v1.22")
        for number in OPEN_PULLS:
            self.put(pull(number, "2021-06-28", planned, labeled("2021-06-28", "kind/bug")))
        merged = labeled("2021-06-28", "kind/bug"), event("2021-06-30", "merged")
        self.put(pull(MERGED_PULL, "2021-06-28", planned, *merged))
        # An archive covers only the repositories of which it holds an item.
        for repo in (ENHANCEMENTS, WEBSITE):
            self.put(issue(1, "2021-06-28", repo=repo))
        self.add_kep()

    @property
    def now(self):
        return self.hub.now

    def pass_time(self, **duration):
        self.hub.now += timedelta(**duration)

    def put(self, record):
        self.records[record["repo"], record["number"]] = record
        self.hub.put(record)

    def remove(self, number):
        self.hub.remove(CODE, number)
        return self.records.pop((CODE, number))

    def open_issue(self, number):
        self.put(issue(number, self.now, milestoned(self.now, "v1.22")))

    def add_events(self, number, *events):
        held = self.records[CODE, number]
        timeline = (*held["events"], *events)
        self.put(pull(number, held["created_at"], *timeline, labels=(), type=held["type"]))

    def change(self, numbers=OPEN_PULLS):
        """Add a label that is new each time, so that a stale copy of any item shows in a report."""
        later = self.now + timedelta(minutes=20)
        label = labeled(later, f"area/{later:%j-%H%M}")
        for number in numbers:
            self.add_events(number, label, comment(later, "remy_reviewer"))
        self.hub.now = later  # only now does the stand-in show them, all at once

    def rename_label(self, old, new):
        """As on GitHub, past events take the new name and no item counts as updated."""
        for record in list(self.records.values()):
            events = [e | {"label": new} if e.get("label") == old else e for e in record["events"]]
            labels = sorted(new if label == old else label for label in record["labels"])
            self.put(record | {"events": events, "labels": labels})

    def add_kep(self):
        self._keps_added += 1
        number = 1000 + self._keps_added
        self.keps.commit(self.now, {f"keps/sig-node/{number}-invented/kep.yaml": kep_yaml()})
        return number

    def report_options(self):
        return {"as_of": self.now.isoformat(), "since": "2021-06-29", "release": "1.22"}

    def undisturbed_reports(self):
        """Return the reports from loading the same records into this process's empty database."""
        with rolled_back():
            assert not models.Item.objects.exists()
            load(self.records.values(), read_through=self.now)
            polled("2000-01-01", self.now, repo=ENHANCEMENTS)  # or its KEPs would read unknown
            sync_git()
            return {name: export(name, **self.report_options()) for name in REPORTS}
