"""Read a KEP's kep.yaml. Its `kep-number` is ignored: the folder's name is more reliable."""

import re
from collections.abc import Callable

from sigtrack.domain.keps.metadata import FeatureGate, KepMetadata, KepStatus, Stage
from sigtrack.domain.releases import Release
from sigtrack.domain.sigs import match_sig
from sigtrack.sources.formats._findings import Findings, quoted
from sigtrack.sources.formats._kep_values import STAGES, read_groups, read_logins, read_word
from sigtrack.sources.formats._values import is_filler, without_remarks
from sigtrack.sources.formats._yaml import YamlLoader
from sigtrack.sources.formats._yaml_tree import Node
from sigtrack.sources.formats.parsed import Parsed

_STATUSES = {status.value: status for status in KepStatus} | {"superseded": KepStatus.REPLACED}
_SIG_NICKNAMES = {
    "apimachinery": "api-machinery",
    "arch": "architecture",
    "contribex": "contributor-experience",
    "machinery": "api-machinery",
    "scheduler": "scheduling",
}
_TEMPLATE_SIGS = frozenset({"xyz", "aaa", "bbb"})
_TEMPLATE_GATE = "MyFeature"
_TEMPLATE_TITLE = "KEP Template"
_WORKING_GROUP = re.compile(r"\bwg\b", re.IGNORECASE)
_FILLER_RELEASE = re.compile(r"v?(?:0\.0|[1x]\.[xyzn]+)|never|pre-1\.0", re.IGNORECASE)
_GATE_NAME = re.compile(r"[\w{}./-]+")
_ASSIGNED = re.compile(r"\bsig-[a-z-]{1,40}-assigned-(reviewer|approver)\b")

_Match = Callable[[str], Release | None]


def parse_kep(text: str, match: _Match = Release.match_kubernetes) -> Parsed[KepMetadata]:
    """`match` reads a release's name, as the KEP's project writes those."""
    findings = Findings()
    root = YamlLoader(findings).load(text)
    if root is None:
        return findings.attach_to(None)
    if not root.fields:
        findings.add("The file has no keys such as title and status.")
        return findings.attach_to(None)

    reviewers = root.get("reviewers").as_list()
    approvers = root.get("approvers").as_list()
    assigned = _assigned_lines(text)
    metadata = KepMetadata(
        title=_title(root.get("title"), findings),
        owning_sig=_owning_sig(root.get("owning-sig"), findings),
        participating_sigs=_sigs(root.get("participating-sigs"), findings),
        status=read_word(root.get("status"), _STATUSES, "status", findings),
        stage=read_word(root.get("stage"), STAGES, "stage", findings),
        latest_milestone=_release(root.get("latest-milestone"), match, findings),
        milestones=_milestones(root.get("milestone", "milestones"), match, findings),
        authors=read_logins(root.get("authors").as_list(), findings),
        reviewers=read_logins(reviewers, findings),
        approvers=read_logins(approvers, findings),
        approver_groups=read_groups(approvers),
        prr_approvers=read_logins(root.get("prr-approvers").as_list(), findings),
        assigned_reviewers=read_logins(
            [node for node in reviewers + approvers if node.line in assigned["reviewer"]], findings
        ),
        assigned_approvers=read_logins(
            [node for node in reviewers + approvers if node.line in assigned["approver"]], findings
        ),
        feature_gates=_feature_gates(root.get("feature-gates", "feature-gate")),
    )
    return findings.attach_to(metadata)


def _assigned_lines(text: str) -> dict[str, set[int]]:
    """Return the lines whose comment assigns each role. YAML parsers drop comments."""
    lines: dict[str, set[int]] = {"reviewer": set(), "approver": set()}
    for number, line in enumerate(text.split("\n"), 1):
        if comment := line.partition("#")[2]:
            for role in _ASSIGNED.findall(comment.lower().replace("_", "-")):
                lines[role].add(number)
    return lines


def _title(node: Node, findings: Findings) -> str:
    title = node.as_text()
    if title != _TEMPLATE_TITLE:
        return title
    findings.add("The title is still the template's.", node.line)
    return ""


def _owning_sig(node: Node, findings: Findings) -> str | None:
    sigs = _sigs(node, findings)
    if len(sigs) > 1:
        findings.add("Name one owning SIG, and list the others as participating.", node.line)
    return sigs[0] if len(sigs) == 1 else None


def _sigs(node: Node, findings: Findings) -> tuple[str, ...]:
    sigs = []
    for item in node.as_list():
        for name in without_remarks(item.text).split(","):
            if is_filler(name) or _WORKING_GROUP.search(name):
                continue
            if sig := match_sig(name):
                sigs.append(_SIG_NICKNAMES.get(sig, sig))
            else:
                findings.add(f"{quoted(name.strip())} is not a SIG's name.", item.line)
    return tuple(sig for sig in dict.fromkeys(sigs) if sig not in _TEMPLATE_SIGS)


def _release(node: Node, match: _Match, findings: Findings) -> Release | None:
    text = node.as_text()
    name = without_remarks(text).strip("\u2018\u2019\u201c\u201d")
    release = match(name)
    if not (release or is_filler(text) or _FILLER_RELEASE.fullmatch(name)):
        findings.add(f"{quoted(text)} is not one release. Write it like v1.22.", node.line)
    return release


def _milestones(node: Node, match: _Match, findings: Findings) -> dict[Stage, Release]:
    milestones = {}
    for stages in node.as_list():
        if not is_filler(stages.text):
            findings.add("Give the milestone for each stage, like alpha: v1.22.", stages.line)
        for key, value in stages.fields.items():
            release = _release(value, match, findings)
            if release and (stage := read_word(Node(value.line, key), STAGES, "stage", findings)):
                milestones[stage] = release
    return milestones


def _feature_gates(node: Node) -> tuple[FeatureGate, ...]:
    gates = []
    for gate in node.as_list():
        text = gate.text or gate.get("name").as_text()
        name = _GATE_NAME.match(text)
        if name and not is_filler(text) and name[0] != _TEMPLATE_GATE:
            listed = without_remarks(gate.get("components").as_text()).split(",")
            components = (component.strip() for component in listed if not is_filler(component))
            gates.append(FeatureGate(name[0], tuple(dict.fromkeys(components))))
    return tuple(gates)
