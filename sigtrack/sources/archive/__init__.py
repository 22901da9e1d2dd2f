"""The archive format: JSON Lines, plain or gzip. docs/archive.md defines it."""

from sigtrack.sources.archive.files import Archive, open_archive, write_archive
from sigtrack.sources.archive.records import Record

__all__ = ["Archive", "Record", "open_archive", "write_archive"]
