"""Write the whole invented project, in the formats that the ordinary import reads."""

from datetime import UTC, datetime
from pathlib import Path

from sigtrack.demo import testgrid
from sigtrack.demo.board import cards
from sigtrack.demo.community import community_history
from sigtrack.demo.cycles import DAY
from sigtrack.demo.entries import entries
from sigtrack.demo.git import CommitLog
from sigtrack.demo.hub import Hub
from sigtrack.demo.kep_files import scaffolding
from sigtrack.demo.kep_player import KepPlayer
from sigtrack.demo.owners import owners_files
from sigtrack.demo.people import ENHANCEMENTS_LEAD, NETWORK, NODE, STORAGE
from sigtrack.demo.release_files import release_history
from sigtrack.demo.scenes import Scenes
from sigtrack.demo.stories import STORIES
from sigtrack.demo.subproject import SubprojectTraffic
from sigtrack.demo.subproject_story import SubprojectStory
from sigtrack.demo.topics import Topics
from sigtrack.demo.traffic import Traffic
from sigtrack.demo.website import gate_lists, website_history
from sigtrack.domain.entry_history import EntryHistory
from sigtrack.sources.archive import Record, write_archive

_VOLUMES = {NODE: 1.0, STORAGE: 0.18, NETWORK: 0.16}


def write_project(folder: Path, now: datetime) -> None:
    """Write five bare repositories and an archive of items, replacing any earlier ones."""
    hub = Hub(now.astimezone(UTC).replace(microsecond=0))
    founded = hub.history_start - 700 * DAY

    enhancements = CommitLog()
    enhancements.commit(founded, ENHANCEMENTS_LEAD, "Add the KEP template", scaffolding())
    # Every KEP claims its number before any pull request can take it.
    players = [KepPlayer(hub, enhancements, story) for story in STORIES]
    works = [work for player in players for work in player.play()]

    topics = Topics(hub.random)
    for team, volume in _VOLUMES.items():
        Traffic(hub, topics, team, volume).play()
    Scenes(hub, topics).play()
    recent = SubprojectTraffic(hub)
    recent.play()
    testgrid.file_issues(hub)
    subproject = SubprojectStory(hub, recent)
    subproject.play()
    Scenes(hub, topics).play_requests()
    items = hub.items()

    folder.mkdir(parents=True, exist_ok=True)
    enhancements.write(folder / "enhancements.git", now)
    release_history(hub.cycle, works, items).write(folder / "sig-release.git", now)
    community_history(founded).write(folder / "community.git", now)
    website_history(hub.cycle, works, now).write(folder / "website.git", now)
    subproject.git.write(folder / "thermal-agent.git", now)
    records: list[Record] = [
        *owners_files(),
        *gate_lists(works, now),
        *items,
        *subproject.milestones(),
        *map(EntryHistory.of, entries(hub.cycle)),
        *cards(hub.cycle, works),
        *testgrid.records(hub),
    ]
    # Or else a quiet last hour would pass for one that was not read.
    read_through = dict.fromkeys(sorted({item.repo for item in items}), hub.now)
    write_archive(folder / "items.jsonl.gz", records, "An invented project", read_through)
