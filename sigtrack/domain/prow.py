"""The conventions of Prow, the robot that runs Kubernetes' repositories."""

import re

APPROVAL_NOTICE = "[APPROVALNOTIFIER]"

_COMMAND = re.compile(r"^/[a-z][^\r\n]{0,200}", re.IGNORECASE | re.MULTILINE)
_WIP = re.compile(r"\W?wip(?:\W|$)", re.IGNORECASE)


def has_wip_title(title: str) -> bool:
    return bool(_WIP.match(title))


def keep_commands(comment: str) -> str:
    """Cut a comment down to what the rules read: its commands, or Prow's approval notice."""
    if comment.startswith(APPROVAL_NOTICE):
        return comment
    return "\n".join(command.strip() for command in _COMMAND.findall(comment))
