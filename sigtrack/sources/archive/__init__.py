"""The archive format: JSON Lines, plain or gzip. docs/archive.md defines it."""

from sigtrack.sources.archive.files import Archive, Incomplete, VersionError, open_archive
from sigtrack.sources.archive.records import Record
from sigtrack.sources.archive.writing import write_archive

__all__ = ["Archive", "Incomplete", "Record", "VersionError", "open_archive", "write_archive"]
