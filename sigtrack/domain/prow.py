"""Prow, the robot that runs Kubernetes' repositories, has these conventions."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta

from sigtrack.domain.items import Event, EventType, ReviewState
from sigtrack.domain.mentions import lines_that_mention
from sigtrack.domain.releases import Release

APPROVAL_NOTICE = "[APPROVALNOTIFIER]"
COMMAND_TAKES = timedelta(minutes=10)  # at most, from the comment to its effect
UNKNOWN_BRANCH = "unknown branch"
SPEECH = (EventType.COMMENTED, EventType.REVIEWED)  # the events that can hold a command
# A commit's author need not be who pushed it, so every push counts as the author's doing.
PUSHES = (EventType.COMMITTED, EventType.FORCE_PUSHED)

_COMMAND = re.compile(r"^/[a-z][^\r\n]{0,200}", re.IGNORECASE | re.MULTILINE)
_APPROVE = re.compile(r"^/(remove-)?approve\b([^\r\n]{0,200})", re.IGNORECASE | re.MULTILINE)
_LGTM = re.compile(r"^/lgtm(?:[ \t]+no-issue)?[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_CC = re.compile(r"^/(un)?cc((?:[ \t]+@?[\w/-]+)*+)[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_ASSIGN = re.compile(_CC.pattern.replace("cc", "assign"), _CC.flags)
_RETEST = re.compile(r"(?:/(?:retest|test|ok-to-test)\b[^\r\n]*+\s*+)++", re.IGNORECASE)
_TRIAGE = re.compile(r"^/(?:triage[ \t]+accepted|priority[ \t])", re.IGNORECASE | re.MULTILINE)
# The labels that have a command of their own, as `kind/bug` has `/kind bug`.
_LABEL_COMMANDS = ("area", "kind", "lifecycle", "priority", "sig", "triage", "wg")
_CLOSE = re.compile(r"^/close\b", re.IGNORECASE | re.MULTILINE)
# Those that have their approval are struck through instead of bold.
_PENDING_OWNERS = re.compile(r"^- \*\*\[([^\]\n]{0,500})OWNERS\]", re.MULTILINE)
_PICK_TITLE = re.compile(r"cherry[ -]?pick (?:of )?(#[^:]{1,200})", re.IGNORECASE)
_PICK_BRANCH = re.compile(r"cherry-pick-(?:of-)?((?:#?\d{1,9}-){1,20})(?:to-|upstream-|origin-)")
_PICK_LABELS = frozenset({"cherry-pick-approved", "do-not-merge/cherry-pick-not-approved"})
_PICK_REPLY = re.compile(
    r"(?:(?:@[\w\[\]-]{1,50}|In response to a cherrypick label): )?(?:"
    r'#\d{1,9} failed to apply on top of branch "(?P<conflict>[^"\s]{1,100})"'
    r"|cannot checkout `?(?P<no_branch>[^`:\s]{1,100})`?"
    r"|new pull request created: #(?P<opened>\d{1,9})"
    r"|new pull request could not be created"
    r"(?:: failed to create pull request against [\w./-]{1,140}#(?P<error>\S{1,100}))?"
    r"|Failed to get PR patch|failed to push cherry-picked changes)"
)
_RELEASE_BRANCH = re.compile(r"\brelease[-/]\d{1,2}\.\d{1,3}(?:\.\d{1,3})?\b")
_RELEASE_BASE = re.compile(r"release(?:-|/v?\d)")
_WIP = re.compile(r"\W?wip(?:\W|$)", re.IGNORECASE)


def has_wip_title(title: str) -> bool:
    return bool(_WIP.match(title))


def keep_commands(comment: str) -> str:
    """Cut a comment down to what the rules read: its commands, or Prow's approval notice."""
    if comment.startswith(APPROVAL_NOTICE):
        return comment
    return "\n".join(command.strip() for command in _COMMAND.findall(comment))


def cut_comment(comment: str) -> str:
    """Return what is stored of a comment: its commands, and the lines that name someone.

    Of the robot's answer to `/cherrypick`, that is how it fared.
    """
    commands = keep_commands(comment)
    if reply := pick_reply(comment):
        return "\n".join(filter(None, [reply[0], commands]))
    if comment.startswith(APPROVAL_NOTICE):
        return comment
    naming = [line for line in lines_that_mention(comment) if not _COMMAND.match(line)]
    kept = "\n".join(filter(None, [*naming, commands]))
    # The dots tell a reply that also runs the tests from one that does nothing else.
    return (
        f"…\n{kept}" if _RETEST.fullmatch(kept) and not _RETEST.fullmatch(comment.strip()) else kept
    )


def is_a_retest(event: Event) -> bool:
    """Tell whether a comment only runs the tests, which answers nobody."""
    return event.type is EventType.COMMENTED and bool(_RETEST.fullmatch(event.text.strip()))


def pick_reply(comment: str) -> re.Match[str] | None:
    """Match the robot's answer to `/cherrypick`. Its login differs from one Prow to another."""
    return _PICK_REPLY.match(comment)


def approval_in(event: Event) -> bool | None:
    """Return True if the event approves, False if it takes an approval back, and else None."""
    if commands := _APPROVE.findall(event.text):
        removes, arguments = commands[-1]
        return not removes and "cancel" not in arguments.lower()
    if event.type is EventType.REVIEWED:
        return {ReviewState.APPROVED: True, ReviewState.CHANGES_REQUESTED: False}.get(
            ReviewState(event.subject or ReviewState.COMMENTED)
        )
    return None


def says_approve(event: Event) -> bool:
    """Tell whether it has the command, to give an approval or to take one back."""
    return bool(_APPROVE.search(event.text))


def says_lgtm(event: Event) -> bool:
    return event.type in SPEECH and bool(_LGTM.search(event.text))


def triages(event: Event) -> bool:
    return event.type in SPEECH and bool(_TRIAGE.search(event.text))


def review_requests(text: str, speaker: str) -> Iterator[tuple[str, bool]]:
    """Yield each login, in lower case, that `/cc` asks to review (True) or `/uncc` lets off."""
    return _named_by(_CC, text, speaker)


def assignments(text: str, speaker: str) -> Iterator[tuple[str, bool]]:
    """Yield the same for `/assign` and `/unassign`."""
    return _named_by(_ASSIGN, text, speaker)


def _named_by(command: re.Pattern[str], text: str, speaker: str) -> Iterator[tuple[str, bool]]:
    for undoes, names in command.findall(text):
        for name in names.split() or [speaker]:
            yield name.removeprefix("@").lower(), not undoes


def label_command(label: str, *, remove: bool = False) -> str:
    family, _, name = label.partition("/")
    command, argument = (family, name) if family in _LABEL_COMMANDS and name else ("label", label)
    return f"/{'remove-' if remove else ''}{command} {argument}"


def people_command(command: str, logins: Iterable[str]) -> str:
    return " ".join([command, *(f"@{login}" for login in logins)])


def asks_to_close(event: Event) -> bool:
    return event.type is EventType.COMMENTED and bool(_CLOSE.search(event.text))


def folders_lacking_approval(events: Iterable[Event]) -> list[str] | None:
    """Return the folders in Prow's latest approval notice, or None if there is no notice."""
    notices = [event.text for event in events if event.text.startswith(APPROVAL_NOTICE)]
    return [path.rstrip("/") for path in _PENDING_OWNERS.findall(notices[-1])] if notices else None


def cherry_pick_parents(title: str, head: str | None) -> tuple[int, ...]:
    if picked := _PICK_TITLE.search(title):
        # After the colon come the parents' titles, which may cite anything.
        numbers = re.findall(r"#(\d{1,9})", picked[1])
    else:
        branch = _PICK_BRANCH.search(head or "")
        numbers = re.findall(r"\d{1,9}", branch[1]) if branch else []
    return tuple(dict.fromkeys(map(int, numbers)))


def is_release_branch(name: str) -> bool:
    return bool(_RELEASE_BASE.match(name))


def likely_release_branch(
    title: str, head: str | None, labels: frozenset[str], milestone: str | None
) -> str | None:
    """Guess an unknown base branch, or return None if this looks like no cherry-pick."""
    if labels.isdisjoint(_PICK_LABELS) and not cherry_pick_parents(title, head):
        return None
    # Prow gives a release branch's pull requests that release's milestone.
    if release := Release.match(milestone):
        return f"release-{release}"
    named = _RELEASE_BRANCH.search(f"{head or ''} {title}")
    return named[0] if named else UNKNOWN_BRANCH
