"""An archive is JSON Lines, plain or gzip. docs/archive.md defines the format."""

from sigtrack.sources.archive.files import (
    Archive,
    Incomplete,
    VersionError,
    faults_in,
    may_hold_data,
    open_archive,
)
from sigtrack.sources.archive.records import Record
from sigtrack.sources.archive.writing import write_archive

__all__ = [
    "Archive",
    "Incomplete",
    "Record",
    "VersionError",
    "faults_in",
    "may_hold_data",
    "open_archive",
    "write_archive",
]
