"""Invent the files of the enhancements repository."""

import re
from collections.abc import Collection
from datetime import date
from importlib.resources import files
from string import Template

import yaml

from sigtrack.demo.people import NODE, PRR_APPROVERS
from sigtrack.demo.plot import Story, Try
from sigtrack.domain.keps.metadata import KepStatus, Stage

_README = files(__package__).joinpath("kep_readme.md").read_text(encoding="utf-8")
_SECTION = re.compile(r"^(#+) (.+)\n([^#]*)", re.MULTILINE)
_PROMPT = "\n<!-- Replace this comment with your answer. -->\n\n"
_NOT_ASKED_OF_ALPHA = (
    "Rollout, Upgrade and Rollback Planning",
    "Monitoring Requirements",
    "Dependencies",
    "Scalability",
    "Troubleshooting",
)
_TEMPLATE_METADATA = """\
title: KEP Template
kep-number: NNNN
authors: []
owning-sig: sig-xyz
status: provisional|implementable|implemented
stage: alpha|beta|stable
"""


def scaffolding() -> dict[str, str]:
    every_heading = [heading for _, heading, _ in _SECTION.findall(_README)]
    aliases = {
        "aliases": {
            "prod-readiness-approvers": PRR_APPROVERS,
            "sig-node-tech-leads": NODE.approvers[:2],
        }
    }
    return {
        "OWNERS_ALIASES": yaml.safe_dump(aliases),
        "keps/NNNN-kep-template/kep.yaml": _TEMPLATE_METADATA,
        "keps/NNNN-kep-template/README.md": f"# KEP-NNNN: Title\n\n{_sections(every_heading)}",
    }


def prr_approver(story: Story) -> str:
    return PRR_APPROVERS[story.number % len(PRR_APPROVERS)]


def sig_reviewers(story: Story) -> tuple[str, str]:
    """Return the reviewer and the approver whom the SIG assigned."""
    reviewers, approvers = story.team.reviewers[:3], story.team.approvers[:3]
    return reviewers[story.number % len(reviewers)], approvers[story.number % 5 % len(approvers)]


def kep_files(story: Story, attempt: Try, created: date, status: KepStatus) -> dict[str, str]:
    """Return the KEP as the pull request for this attempt leaves it."""
    so_far = [each for each in story.attempts if each.minor <= attempt.minor]
    written = {
        f"{story.folder}/kep.yaml": _metadata(story, so_far, created, status),
        f"{story.folder}/README.md": _readme(story, attempt),
    }
    if attempt.has_prr_file:
        approvals = {each.stage.value: {"approver": f"@{prr_approver(story)}"} for each in so_far}
        path = f"keps/prod-readiness/sig-{story.team.sig}/{story.number}.yaml"
        written[path] = yaml.safe_dump({"kep-number": story.number, **approvals}, sort_keys=False)
    return written


def _metadata(story: Story, attempts: list[Try], created: date, status: KepStatus) -> str:
    reviewer, approver = sig_reviewers(story)
    component = "kubelet" if story.team is NODE or NODE in story.participating else "kube-apiserver"
    text = yaml.safe_dump(
        {
            "title": story.title,
            "kep-number": story.number,
            "authors": [f"@{story.author}"],
            "owning-sig": f"sig-{story.team.sig}",
            "participating-sigs": [f"sig-{team.sig}" for team in story.participating],
            "status": status.value,
            "creation-date": created,
            "reviewers": [f"@{reviewer}"],
            "approvers": [f"@{approver}"],
            "stage": attempts[-1].stage.value,
            "latest-milestone": attempts[-1].release.milestone,
            "milestone": {each.stage.value: each.release.milestone for each in attempts},
            "feature-gates": [{"name": story.gate, "components": [component]}],
            "disable-supported": True,
        },
        sort_keys=False,
    )
    if story.team is NODE:
        for role, login in (("reviewer", reviewer), ("approver", approver)):
            text = text.replace(f"'@{login}'", f'"@{login}" # sig-node-assigned-{role}')
    return text


def _readme(story: Story, attempt: Try) -> str:
    skipped = _NOT_ASKED_OF_ALPHA if attempt.stage is Stage.ALPHA else ()
    sections = Template(_sections((*attempt.unanswered, *skipped))).substitute(
        title=story.title,
        gate=story.gate,
        package=story.package,
        metric=story.slug.replace("-", "_"),
    )
    return f"# KEP-{story.number}: {story.title}\n\n{sections}"


def _sections(unanswered: Collection[str]) -> str:
    """Return the README's body, with the named sections left as the template has them."""
    sections = []
    enclosing: dict[int, str] = {}
    for marks, heading, answer in _SECTION.findall(_README):
        enclosing = {level: name for level, name in enclosing.items() if level < len(marks)}
        enclosing[len(marks)] = heading
        is_blank = any(name in unanswered for name in enclosing.values())
        sections.append(f"{marks} {heading}\n{_PROMPT if is_blank else answer}")
    return "".join(sections)
