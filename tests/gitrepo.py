"""Real git repositories with dated commits, and the invented files that go in them."""

import os
import subprocess

from tests.invented import at


class GitRepo:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=master")

    def commit(self, moment, files, message="Change files"):
        """`files` maps a path to its text or bytes, or to None to delete it."""
        for name, content in files.items():
            path = self.folder / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message, moment=moment)

    def git(self, *arguments, moment="2020-01-01"):
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            environment[f"GIT_{role}_NAME"] = "Invented Person"
            environment[f"GIT_{role}_EMAIL"] = "person@example.com"
            environment[f"GIT_{role}_DATE"] = at(moment).isoformat()
        command = ["git", "-C", str(self.folder), *arguments]
        result = subprocess.run(command, env=environment, capture_output=True, check=True)
        return result.stdout.decode().strip()


def kep_yaml(release="1.22", stage="alpha", sig="node", status="implementable", extra=""):
    return (
        f"title: An invented feature\nowning-sig: sig-{sig}\nauthors: ['@ana_author']\n"
        f"status: {status}\nstage: {stage}\nlatest-milestone: v{release}\n"
        f"milestone:\n  {stage}: v{release}\n{extra}"
    )


def schedule_md(start, enhancements_freeze, code_freeze, released, release="1.22"):
    """Each argument is an ISO date. The freezes fall at 01:00 UTC."""

    def day(text):
        return f"{at(text):%A} {at(text).day} {at(text):%B %Y}"

    return (
        "## Timeline\n\n| **What** | **Who** | **When** |\n|---|---|---|\n"
        f"| Start of Release Cycle | Lead | {day(start)} |\n"
        f"| Begin Enhancements Freeze | Lead | 01:00 UTC {day(enhancements_freeze)} |\n"
        f"| Begin Code Freeze | Lead | 01:00 UTC {day(code_freeze)} |\n"
        f"| v{release}.0 released | Lead | {day(released)} |\n"
    )
