"""Git's loose objects, written and read without git, whose processes would slow every test."""

import os
import zlib
from collections import defaultdict
from contextlib import contextmanager
from hashlib import sha1
from pathlib import Path

from sigtrack.sources.git import Head, Mirror

MASTER = "refs/heads/master"
NAME, EMAIL = "Invented Person", "person@example.com"


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def init(folder, branch=MASTER):
    write(folder / "HEAD", f"ref: {branch}\n".encode())
    for name in ("objects", "refs"):
        (folder / name).mkdir(exist_ok=True)


def write_commit(folder, files, parent, moment, message):
    who = f"{NAME} <{EMAIL}> {int(moment.timestamp())} +0000"
    parents = f"parent {parent}\n" if parent else ""
    text = f"tree {_write_tree(folder, files)}\n{parents}author {who}\ncommitter {who}\n"
    return write_object(folder, "commit", f"{text}\n{message}\n".encode())


def _write_tree(folder, files):
    entries, folders = {}, defaultdict(dict)
    for path, blob in files.items():
        name, slash, rest = path.partition("/")
        if slash:
            folders[name][rest] = blob
        else:
            entries[os.fsencode(name)] = os.fsencode(f"100644 {name}\0") + bytes.fromhex(blob)
    for name, inside in folders.items():  # git sorts a folder as if its name ended in a slash
        tree = _write_tree(folder, inside)
        entries[os.fsencode(f"{name}/")] = os.fsencode(f"40000 {name}\0") + bytes.fromhex(tree)
    return write_object(folder, "tree", b"".join(entries[name] for name in sorted(entries)))


def write_object(folder, kind, content):
    data = f"{kind} {len(content)}\0".encode() + content
    name = sha1(data).hexdigest()
    if not (path := _path(folder, name)).exists():
        write(path, zlib.compress(data, 1))
    return name


def _path(folder, name):
    return Path(f"{folder}/objects/{name[:2]}/{name[2:]}")


class BorrowingMirror(Mirror):
    """This mirror shares the objects of an invented repository, where a real one fetches them.

    Git still reads the history. Any other source, such as a bundle or a URL, is really fetched.
    """

    _changes = {}  # a commit's name stands for its whole history, so tests can share these

    @property
    def _source(self):
        return Path(self.url, ".git")

    def _tip(self):
        """Return None for a repository that git itself has worked in, which leaves an index."""
        ref = self._source / MASTER
        if ref.is_file() and not (self._source / "index").exists():
            return ref.read_text().strip()
        return None

    def remote_head(self):
        return Head("HEAD", tip) if (tip := self._tip()) else super().remote_head()

    def fetch(self, ref, **options):
        if not (tip := self._tip()):
            return super().fetch(ref, **options)
        init(self.folder)
        write(self.folder / "objects/info/alternates", f"{self._source}/objects\n".encode())
        write(self.folder / "refs/heads/mirror", f"{tip}\n".encode())
        return tip

    def fetch_blobs(self, blobs):
        if not self._tip():
            super().fetch_blobs(blobs)

    def changes(self, after, folders, up_to=None):
        if not (tip := self._tip()):
            return super().changes(after, folders, up_to)
        if (key := (after, tuple(folders), up_to or tip)) not in self._changes:
            self._changes[key] = list(super().changes(after, folders, up_to))
        return iter(self._changes[key])

    @contextmanager
    def blobs(self, expected=()):
        if self._tip():
            yield self._read
        else:
            with super().blobs(expected) as read:
                yield read

    def _read(self, blob):
        return zlib.decompress(_path(self._source, blob).read_bytes()).partition(b"\0")[2]
