"""Tell a full disk from other failures."""

import errno
import sqlite3

DISK_IS_FULL = "The disk is full."

# The second is how SQLite fails when the index of its log cannot grow.
_SQLITE_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
_POSTGRESQL_CODE = "53100"  # by number, since importing psycopg would slow every command's start


def is_disk_full(error: BaseException | None) -> bool:
    """Look through the error's causes too, since Django wraps the database's own."""
    match error:
        case None:
            return False
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return True
        case sqlite3.Error(sqlite_errorcode=code) if code in _SQLITE_CODES:
            return True
    if getattr(error, "sqlstate", None) == _POSTGRESQL_CODE:
        return True
    return is_disk_full(error.__cause__ or error.__context__)
