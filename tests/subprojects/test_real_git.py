"""Hold what shipped against a plain count from the real git of Kueue and JobSet."""

import re
import subprocess

import pytest

from sigtrack.config import ConfigFile
from tests.project import export, numbers, sync_git
from tests.shared_data import DATA, needs_real_data

pytestmark = [pytest.mark.slow, needs_real_data]

# Two issues, and a pull request of 0.12 that a note of 0.13 recalls.
NOT_OF_THE_RELEASE = {6711, 7220, 5043}


@pytest.mark.parametrize(("name", "minors"), [("kueue", range(10, 16)), ("jobset", range(9, 13))])
def test_a_release_has_what_git_and_its_changelog_have(project, configure, tmp_path, name, minors):
    repo, bundle, clone = f"kubernetes-sigs/{name}", DATA / f"git/{name}.bundle", tmp_path / name
    configure(file=ConfigFile(repos={repo: {"git": str(bundle)}}))
    sync_git()
    subprocess.run(["git", "clone", "-q", "--bare", bundle, clone], check=True)

    def git(*arguments):
        return subprocess.check_output(["git", "-C", clone, *arguments], text=True)

    for minor in minors:
        merged = numbers(export("retro", "all", repo=repo, release=f"0.{minor}")["merged"])
        subjects = git("log", "--format=%s", f"v0.{minor - 1}.0..v0.{minor}.0")
        counted = re.findall(r"^Merge pull request #(\d+)|\(#(\d+)\)$", subjects, re.MULTILINE)
        assert merged == sorted({int(one or other) for one, other in counted})
        if name == "kueue":
            changelog = git("show", f"v0.{minor}.0:CHANGELOG/CHANGELOG-0.{minor}.md")
            named = set(map(int, re.findall(r"#(\d+)", changelog)))
            assert len(named) > 40
            assert named - NOT_OF_THE_RELEASE <= set(merged)
