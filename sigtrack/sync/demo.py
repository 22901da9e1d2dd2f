"""Filling the demo's database, through the same imports as any other."""

from datetime import datetime

from django.conf import settings
from django.db import transaction

from sigtrack.demo.entries import ID_PREFIX
from sigtrack.demo.project import write_project
from sigtrack.reports.keps.backtest import refresh_backtest
from sigtrack.store import models
from sigtrack.store.entries import delete_entries, every_entry, save_entry
from sigtrack.sync import archives
from sigtrack.sync.foreground import catch_up


def ensure_demo(now: datetime) -> None:
    """The story is told as of today, so yesterday's is replaced. What its user entered stays."""
    assert settings.SIGTRACK.demo, "this deletes every item"
    loaded = models.Source.objects.filter(kind=models.Source.Kind.ARCHIVE, name="items.jsonl.gz")
    if loaded.filter(last_success_at__date=now.date()).exists():
        return
    undone = [x for x in every_entry() if x.id.startswith(ID_PREFIX) and x.retracted_at]
    with transaction.atomic():
        for model in (models.Source, models.Item, models.RepoFile, models.StoredFile):
            model.objects.all().delete()
        delete_entries(ID_PREFIX)
    folder = settings.SIGTRACK.data_dir / "project"
    folder.mkdir(exist_ok=True)
    write_project(folder, now)
    _read_git()
    archives.load(folder / "items.jsonl.gz", now)
    for entry in undone:
        save_entry(entry)
    _read_git()  # again, now that we know which pull requests propose KEPs
    refresh_backtest(now)


def _read_git() -> None:
    for _ in catch_up(models.Source.Kind.GIT):
        pass
