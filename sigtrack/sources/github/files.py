"""Read files of a repository's default branch by path, with no clone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sigtrack.sources.github import queries
from sigtrack.sources.github.client import Client
from sigtrack.sources.github.errors import OverloadedError


@dataclass(frozen=True)
class File:
    path: str
    text: str | None  # None if there is no such file
    flaw: str | None = None  # why one that exists has no text


def fetch_files(client: Client, repo: str, paths: Sequence[str]) -> list[File]:
    """GitHub says "no such file" with a bare null, so only a faultless reply is believed."""
    variables = {f"p{index}": f"HEAD:{path}" for index, path in enumerate(paths)}
    reply = client.query(queries.file_texts(len(paths)), repo, **variables)
    if reply.errors:
        raise OverloadedError(f"GitHub could not read a file. {reply.errors[0].message}")
    nodes = reply.repository
    try:
        # The root folder exists in any repository with a commit, so its null betrays the others.
        if nodes["root"] is None and not nodes["isEmpty"]:
            raise OverloadedError("GitHub left files out of its reply.")
        return [_file(path, nodes[alias]) for alias, path in zip(variables, paths, strict=True)]
    except (KeyError, TypeError, AttributeError):
        raise OverloadedError("GitHub's files were not in the form we asked for.") from None


def _file(path: str, node: dict[str, Any] | None) -> File:
    if node is None or node["__typename"] != "Blob":
        return File(path, None)
    if node["isBinary"] or node["isTruncated"]:
        return File(path, "", "The file was not read: GitHub finds it binary or too large.")
    return File(path, node["text"].replace("\0", ""))  # PostgreSQL refuses NULs
