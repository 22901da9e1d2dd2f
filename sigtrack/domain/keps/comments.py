"""A team can replace this wording of the release team's comments on tracking issues."""

from string import Template
from typing import Annotated

from pydantic import AfterValidator

from sigtrack.domain.errors import InputError
from sigtrack.domain.rules import Settings

PLACEHOLDERS = (
    *("owners", "kep", "title", "release", "stage", "deadline", "due", "contact"),
    *("checklist", "left", "pull_requests", "exception", "status", "how_to_ask", "commands"),
)


def _template(text: str) -> str:
    if not Template(text).is_valid():
        raise InputError("has a $ that begins no name. Write $$ for a dollar sign")
    for name in Template(text).get_identifiers():
        if name not in PLACEHOLDERS:
            raise InputError(f"has ${name[:40]}, which is none of: {', '.join(PLACEHOLDERS)}")
    return text


Wording = Annotated[str, AfterValidator(_template)]


class CommentTemplates(Settings):
    ready: Wording = (
        "Hello $owners. This is the $release enhancements team.\n\n"
        "This KEP aims at **$stage**, and has all that it needs for $deadline, $due.\n\n"
        "$checklist\n\n$pull_requests\n\n$exception\n\n"
        "Its status is **$status**. Thank you!\n\n$commands"
    )
    not_ready: Wording = (
        "Hello $owners. This is the $release enhancements team.\n\n"
        "This KEP aims at **$stage**. Here is how it stands for $deadline, **$due**.\n\n"
        "$checklist\n\n$left\n\n$pull_requests\n\n$exception\n\n"
        "Its status is **$status**. $how_to_ask"
    )
    missed: Wording = (
        "Hello $owners. This is the $release enhancements team.\n\n"
        "This KEP aimed at **$stage**, and was not ready for $deadline, $due.\n\n"
        "$checklist\n\n$left\n\n$pull_requests\n\n$exception\n\n"
        "Its status is **$status**. $how_to_ask\n\n$commands"
    )
