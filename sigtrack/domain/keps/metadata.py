"""These types hold what a KEP's files say: its kep.yaml, its PRR file and its README."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from sigtrack.domain.releases import Release


class Stage(StrEnum):
    """The stages are in the order that a feature passes through them."""

    ALPHA = "alpha"
    BETA = "beta"
    STABLE = "stable"
    DEPRECATED = "deprecated"
    DISABLED = "disabled"
    REMOVED = "removed"


_CORE = {"kube-apiserver", "kube-controller-manager", "kube-proxy", "kube-scheduler", "kubelet"}
GRADUATION = (Stage.ALPHA, Stage.BETA, Stage.STABLE)


class KepStatus(StrEnum):
    PROVISIONAL = "provisional"
    IMPLEMENTABLE = "implementable"
    IMPLEMENTED = "implemented"
    DEFERRED = "deferred"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    REPLACED = "replaced"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class FeatureGate:
    name: str
    components: tuple[str, ...] = ()

    @property
    def is_core(self) -> bool:
        """The gates of kubectl, kubeadm and other programs are neither listed nor documented."""
        return not _CORE.isdisjoint(self.components)


@dataclass(frozen=True)
class KepMetadata:
    """This is one version of a kep.yaml. What it does not state clearly is None or left out."""

    title: str
    owning_sig: str | None = None
    participating_sigs: tuple[str, ...] = ()
    status: KepStatus | None = None
    stage: Stage | None = None
    latest_milestone: Release | None = None
    milestones: dict[Stage, Release] = field(default_factory=dict)
    authors: tuple[str, ...] = ()  # logins, with no "@"
    reviewers: tuple[str, ...] = ()
    approvers: tuple[str, ...] = ()
    approver_groups: tuple[str, ...] = ()  # such as sig-node-tech-leads
    prr_approvers: tuple[str, ...] = ()  # where approvals stood before they had their own files
    assigned_reviewers: tuple[str, ...] = ()  # marked by a `# sig-…-assigned-reviewer` comment
    assigned_approvers: tuple[str, ...] = ()
    feature_gates: tuple[FeatureGate, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """Return its title and its gates, by which people search for it."""
        return self.title, *(gate.name for gate in self.feature_gates)

    @property
    def promotable_gates(self) -> list[FeatureGate]:
        """Leave out gates like CPUManagerPolicyAlphaOptions, which stay as options pass through."""
        return [
            x for x in self.feature_gates if not x.name.endswith(("AlphaOptions", "BetaOptions"))
        ]

    @cached_property
    def releases_named(self) -> frozenset[Release]:
        return frozenset(filter(None, (self.latest_milestone, *self.milestones.values())))


@dataclass(frozen=True, slots=True)
class PrrApprovals:
    """One version of a production readiness file gives the approver's login for each stage."""

    approvers: dict[Stage, str]


class Answer(StrEnum):
    ANSWERED = "answered"
    UNANSWERED = "unanswered"  # only the template or a placeholder
    MISSING = "missing"


class PrrPart(StrEnum):
    """The parts of the production readiness questionnaire go by their headings."""

    ENABLEMENT = "Feature Enablement and Rollback"
    ROLLOUT = "Rollout, Upgrade and Rollback Planning"
    MONITORING = "Monitoring Requirements"
    DEPENDENCIES = "Dependencies"
    SCALABILITY = "Scalability"
    TROUBLESHOOTING = "Troubleshooting"


@dataclass(frozen=True, slots=True)
class PartAnswers:
    answer: Answer  # ANSWERED if anything in the part is
    open_questions: tuple[str, ...] = ()  # the blanks in a part that is otherwise answered


@dataclass(frozen=True, slots=True)
class KepReadme:
    test_plan: Answer
    graduation_criteria: Answer
    version_skew: Answer
    version_skew_text: str  # the start of the answer, as plain text
    prr: dict[PrrPart, PartAnswers]  # has every part
