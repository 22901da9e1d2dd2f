"""A backup of the whole demo, restored on PostgreSQL."""

import gzip

import pytest

from sigtrack.demo.hub import SUBPROJECT_REPO
from tests.commands.installation import Installation
from tests.servers import PostgreSQL

pytestmark = pytest.mark.slow


def succeed(installation, *arguments):
    result = installation.run(*arguments)
    assert result.returncode == 0, result.stderr


def records(path):
    return sorted(gzip.decompress(path.read_bytes()).splitlines()[1:])


def test_a_backup_moves_an_instance_from_sqlite_to_postgresql(tmp_path):
    old = Installation(tmp_path / "old", SIGTRACK_DEMO="1")
    backup, again = tmp_path / "backup.jsonl.gz", tmp_path / "again.jsonl.gz"
    succeed(old, "dump", backup)
    as_of, remotes = old.export("status")["as_of"], old.folder / "demo" / "project"
    settings = tmp_path / "sigtrack.toml"
    settings.write_text(f'[repos."{SUBPROJECT_REPO}"]\ngit = "{remotes / "thermal-agent.git"}"')
    with PostgreSQL() as postgres:
        new = Installation(
            tmp_path / "new",
            DATABASE_URL=postgres.url,
            SIGTRACK_CONFIG=settings,
            SIGTRACK_REPOS="example/orbit",
            SIGTRACK_ENHANCEMENTS_REPO="example/enhancements",
            SIGTRACK_WEBSITE_REPO="example/website",
            SIGTRACK_RELEASE_REPO="example/sig-release",
            SIGTRACK_ENHANCEMENTS_GIT=remotes / "enhancements.git",
            SIGTRACK_RELEASE_GIT=remotes / "sig-release.git",
            SIGTRACK_COMMUNITY_GIT=remotes / "community.git",
            SIGTRACK_WEBSITE_GIT=remotes / "website.git",
        )
        assert "Run `sigtrack migrate`" in new.run("load", backup).stderr
        for command in (["migrate"], ["load", backup], ["sync", "--only", "git"], ["dump", again]):
            succeed(new, *command)
        succeed(new, "backtest")  # a running instance does this by itself
        assert records(again) == records(backup)
        for report in ("triage", "keps", "api-review", "burndown", "retro"):
            restored = new.export(report, "--as-of", as_of)
            # The new instance has not polled the boards itself, and says so.
            gaps = {"board_gaps": ["Project boards: not read yet."]} if report == "keps" else {}
            assert restored == old.export(report, "--as-of", as_of) | {"invented": False} | gaps
    assert any(b'"entry"' in line for line in records(backup))
