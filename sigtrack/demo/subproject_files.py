"""Invent the subproject's KEPs and its list of gates, laid out as Kueue's are."""

from dataclasses import dataclass

import yaml

from sigtrack.demo.people import THERMAL
from sigtrack.domain.keps.feature_gates import GATE_LIST_PATH


@dataclass(frozen=True, slots=True)
class Proposal:
    number: int  # of its issue
    title: str
    author: str
    gate: str

    def files(self, **milestones: str) -> dict[str, str]:
        """Return the KEP with these stages. As is usual, nobody updates its status."""
        folder = f"keps/{self.number}-{'-'.join(self.title.lower().split())}"
        stage, latest = list(milestones.items())[-1]
        metadata = {
            "title": self.title,
            "kep-number": self.number,
            "authors": [f"@{self.author}"],
            "status": "provisional",
            "reviewers": [f"@{THERMAL.reviewers[0]}"],
            "approvers": [f"@{THERMAL.chair}"],
            "stage": stage,
            "latest-milestone": latest,
            "milestone": milestones,
            "feature-gates": [{"name": self.gate}],
        }
        return {
            f"{folder}/kep.yaml": yaml.safe_dump(metadata, sort_keys=False),
            f"{folder}/README.md": f"# KEP-{self.number}: {self.title}\n",
        }


METRICS = Proposal(7685, "Export temperatures as metrics", "gil_navarro", "TemperatureMetrics")
# Orbit has a KEP with this number too.
THROTTLE = Proposal(7723, "Throttle before evicting", "kasia_wolny", "ThermalThrottling")
FANS = Proposal(7829, "Control fans", "otto_lehto", "FanControl")
PROPOSALS = (METRICS, THROTTLE, FANS)

_PROMOTIONS = (
    (METRICS, "Alpha", "0.3"),
    (THROTTLE, "Alpha", "0.4"),
    (FANS, "Alpha", "0.5"),
    (METRICS, "Beta", "0.6"),
)


def gate_list(release: str) -> dict[str, str]:
    """Return the list as that release's promotion leaves it."""
    specs: dict[str, list[dict[str, object]]] = {}
    for proposal, stage, version in _PROMOTIONS:
        if version <= release:
            spec = {"default": stage != "Alpha", "preRelease": stage, "version": version}
            specs.setdefault(proposal.gate, []).append(spec)
    gates = [{"name": gate, "versionedSpecs": specs[gate]} for gate in sorted(specs)]
    return {GATE_LIST_PATH: yaml.safe_dump(gates)}
