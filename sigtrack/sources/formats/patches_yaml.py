"""Read the website's schedule of patch releases."""

from datetime import date

from sigtrack.domain.releases import Release
from sigtrack.domain.schedule import PatchRelease
from sigtrack.sources.formats._findings import Findings, quoted
from sigtrack.sources.formats._values import is_filler
from sigtrack.sources.formats._yaml import YamlLoader
from sigtrack.sources.formats._yaml_tree import Node
from sigtrack.sources.formats.parsed import Parsed


def parse_patches(text: str) -> Parsed[tuple[PatchRelease, ...]]:
    """Return the patch releases that have a cherry-pick deadline, earliest first."""
    findings = Findings()
    root = YamlLoader(findings).load(text)
    if root is None:
        return findings.attach_to(None)
    if not root.get("schedules"):
        findings.add("The file has no list under the key schedules.")
        return findings.attach_to(None)

    def day(node: Node) -> date | None:
        try:
            return None if is_filler(node.text) else date.fromisoformat(node.text)
        except ValueError:
            findings.add(f"{quoted(node.text)} is not a date like 2025-07-11.", node.line)
            return None

    found: dict[tuple[date, Release], PatchRelease] = {}
    for branch in root.get("schedules").as_list():
        if not (release := Release.match(branch.get("release").text)):
            findings.add("Skipped a branch that has no release such as 1.33.", branch.line)
            continue
        ends = day(branch.get("endOfLifeDate")) or date.max
        planned = [branch.get("next"), *root.get("upcoming_releases").as_list()]
        for patch in (*branch.get("previousPatches").as_list(), *planned):
            deadline, name = day(patch.get("cherryPickDeadline")), patch.get("release").text
            if deadline and (name or deadline <= ends):
                made = PatchRelease(release, name or None, deadline, day(patch.get("targetDate")))
                found.setdefault((deadline, release), made)
    return findings.attach_to(tuple(found[key] for key in sorted(found)))
