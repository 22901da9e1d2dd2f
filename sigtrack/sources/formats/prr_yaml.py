"""Read a production readiness approval: `keps/prod-readiness/SIG/N.yaml`."""

from sigtrack.domain.keps.metadata import PrrApprovals
from sigtrack.sources.formats._findings import Findings
from sigtrack.sources.formats._kep_values import STAGES, read_logins, read_word
from sigtrack.sources.formats._yaml import YamlLoader
from sigtrack.sources.formats._yaml_tree import Node
from sigtrack.sources.formats.parsed import Parsed


def parse_prr(text: str) -> Parsed[PrrApprovals]:
    findings = Findings()
    root = YamlLoader(findings).load(text)
    if root is None:
        return findings.attach_to(None)
    if not root.fields:
        findings.add("The file has no keys such as alpha and beta.")
        return findings.attach_to(None)

    approvers = {}
    for key, value in root.fields.items():
        named = [part.get("approver", "approvers") for part in value.as_list()]
        if key in STAGES and not any(named):
            named = [value]
        elif key == "approver":
            findings.add("Indent the approver under a stage such as alpha.", value.line)
        logins = read_logins([login for node in named for login in node.as_list()], findings)
        if logins and (stage := read_word(Node(value.line, key), STAGES, "stage", findings)):
            approvers[stage] = logins[0]
    return findings.attach_to(PrrApprovals(approvers))
