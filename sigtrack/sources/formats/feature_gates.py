"""Read a feature gate's page on the website, and the list that is generated from the code."""

import re
from collections.abc import Iterable
from operator import attrgetter

from sigtrack.domain.keps.feature_gates import GateHistory, GateStep
from sigtrack.domain.keps.metadata import Stage
from sigtrack.domain.releases import Release
from sigtrack.sources.formats._findings import Findings, quoted
from sigtrack.sources.formats._yaml import YamlLoader, front_matter
from sigtrack.sources.formats._yaml_tree import Node
from sigtrack.sources.formats.parsed import Parsed

_STAGES = {"ga": Stage.STABLE} | {stage.value: stage for stage in Stage}
_DEFAULTS = {"true": True, "false": False}
_VERSION = re.compile(r"v?(\d{1,2})\.(\d{1,3})(?:\.\d+)?")
_PLACEHOLDER = Release(1, 0)


def parse_gate_page(text: str) -> Parsed[GateHistory]:
    findings = Findings()
    page, _ = front_matter(text, findings)
    if page is None:
        return findings.attach_to(None)
    return findings.attach_to(_gate(page.get("title"), page.get("stages").as_list(), findings))


def parse_gate_list(text: str) -> Parsed[tuple[GateHistory, ...]]:
    findings = Findings()
    root = YamlLoader(findings).load(text)
    if root is None:
        return findings.attach_to(None)
    if not root.items:
        findings.add("The file is not a list of feature gates.")
        return findings.attach_to(None)
    gates = (_gate(x.get("name"), x.get("versionedSpecs").as_list(), findings) for x in root.items)
    return findings.attach_to(tuple(filter(None, gates)))


def _gate(name: Node, entries: Iterable[Node], findings: Findings) -> GateHistory | None:
    if not name.text or not entries:
        findings.add("A feature gate needs a name and at least one stage.", name.line)
        return None
    steps = []
    for entry in entries:
        stage = _STAGES.get(entry.get("stage", "preRelease").text.lower())
        version = _VERSION.fullmatch(entry.get("fromVersion", "version").text)
        if not (stage and version):
            findings.add(f"Skipped a stage of {quoted(name.text)} that is unclear.", entry.line)
        elif (since := Release(int(version[1]), int(version[2]))) != _PLACEHOLDER:
            default = _DEFAULTS.get(entry.get("defaultValue", "default").text.lower())
            steps.append(GateStep(since, stage, default))
    return GateHistory(name.text, tuple(sorted(steps, key=attrgetter("since"))))
