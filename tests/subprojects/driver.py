"""An invented subproject: its git, and builders of its items."""

from sigtrack.config import ConfigFile
from tests import gitobjects
from tests.invented import at, event, issue, pull
from tests.project import export

DRIVER = "example-sigs/driver"


class DriverGit:
    """Commits and lightweight tags are written without git, which then fetches them for real."""

    def __init__(self, folder):
        self.folder, self._tips = folder, {}
        gitobjects.init(folder, "refs/heads/main")

    def commit(self, moment, message, branch="main", tag=None):
        parent = self._tips.get(branch) or self._tips.get("main")
        tip = gitobjects.write_commit(self.folder, {}, parent, at(moment), message)
        self._tips[branch] = tip
        for ref in (f"heads/{branch}", *([f"tags/{tag}"] if tag else [])):
            gitobjects.write(self.folder / "refs" / ref, f"{tip}\n".encode())


def settings_of(git=None, **releases):
    """Each keyword, like `v0_3`, is a release's table."""
    tables = {name[1:].replace("_", "."): table for name, table in releases.items()}
    table = {"sigs": ["node"], "releases": tables} | ({"git": str(git.folder)} if git else {})
    return ConfigFile(repos={DRIVER: table})


def their_pull(number, opened, *events, merged=None, **fields):
    ending = [event(merged, "merged")] if merged else []
    return pull(number, opened, *events, *ending, repo=DRIVER, **{"labels": ()} | fields)


def their_issue(number, opened, *events, closed=None, **fields):
    ending = [event(closed, "closed")] if closed else []
    return issue(number, opened, *events, *ending, repo=DRIVER, **{"labels": ()} | fields)


def milestone(number, seen, title, due_on=None, **times):
    version = {"number": number, "seen_at": at(seen).isoformat(), "title": title, "due_on": due_on}
    return {"record": "milestone", "repo": DRIVER, **version, **times}


def listing(*numbers):
    return "".join(f"- [ ] #{number}\n" for number in numbers)


def report(name, **options):
    return export(name, repo=DRIVER, **options)
