from datetime import timedelta

import pytest

from sigtrack import clock
from sigtrack.config import load_config
from sigtrack.domain.entries import Note, Snooze
from sigtrack.sync.demo import ensure_demo
from tests.project import all_entries, enter, export


@pytest.mark.slow
def test_what_a_user_entered_is_still_there_the_next_day(db, settings, tmp_path):
    settings.SIGTRACK = load_config({"SIGTRACK_DEMO": "1", "SIGTRACK_DATA_DIR": str(tmp_path)})
    settings.SIGTRACK.data_dir.mkdir()
    ensure_demo(yesterday := clock.now() - timedelta(days=1))
    release = export("keps", as_of=yesterday.isoformat())["release"]
    mine = enter(yesterday, Note(kep=7912, release=release, text="Mine."), "(local)")
    ensure_demo(clock.now())
    assert mine in all_entries()
    assert "Mine." in str(export("kep", kep=7912, release=release)["readiness"]["notes"])

    row = export("triage")["pull_requests"][0]
    enter(
        clock.now(), Snooze(repo=row["repo"], number=row["number"], until="2199-01-01"), "(local)"
    )
    assert ensure_demo(clock.now() + timedelta(days=1)) == clock.now().date()
