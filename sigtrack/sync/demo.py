"""Fill the demo's database, through the same imports as any other."""

from datetime import date, datetime

from django.conf import settings

from sigtrack.demo.entries import ID_PREFIX
from sigtrack.demo.project import write_project
from sigtrack.domain.entries import AboutItem
from sigtrack.reports.keps.backtest import refresh_backtest
from sigtrack.store import models
from sigtrack.store.cache import Version, writing
from sigtrack.store.entries import delete_entries, every_entry, in_force, merge
from sigtrack.sync import archives
from sigtrack.sync.foreground import catch_up


def ensure_demo(now: datetime) -> date:
    """Fill the demo, and return its story's day: today, unless a user's entries need another.

    Each day's story numbers its pull requests and issues afresh. Its KEPs stay the same.
    """
    assert settings.SIGTRACK.demo, "this deletes every item"
    loaded = models.Source.objects.filter(kind=models.Source.Kind.ARCHIVE, name="items.jsonl.gz")
    told_at = loaded.values_list("last_success_at", flat=True).first()
    is_edited = any(not entry.id.startswith(ID_PREFIX) for entry in in_force(now, AboutItem))
    if told_at and (told_at.date() == now.date() or is_edited):
        return told_at.date()
    changed = [x for x in every_entry() if x.id.startswith(ID_PREFIX) and x.changes[1:]]
    with writing(Version.GIT):
        for model in (
            models.Source,
            models.Item,
            models.RepoFile,
            models.GateList,
            models.Card,
            models.Milestone,
            models.JobState,
            models.Reading,
            models.StoredFile,
            models.Notice,
        ):
            model.objects.all().delete()
        delete_entries(ID_PREFIX)
    folder = settings.SIGTRACK.data_dir / "project"
    folder.mkdir(exist_ok=True)
    write_project(folder, now)
    _read_git()
    archives.load(folder / "items.jsonl.gz", now)
    for history in changed:
        merge(history)
    _read_git()  # again, now that we know which pull requests propose KEPs
    refresh_backtest(now)
    return now.date()


def _read_git() -> None:
    for _ in catch_up(models.Source.Kind.GIT):
        pass
