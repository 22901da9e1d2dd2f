from django.db import models

from sigtrack.store.fields import InstantField
from sigtrack.store.models.sources import Source


class ParsedFile(models.Model):
    """A row holds a parsed version of a file, from `start` on. The clone holds the raw text."""

    kind = models.TextField()  # see `store.files.kinds`
    path = models.TextField()
    kep = models.PositiveIntegerField(null=True)
    releases = models.TextField()  # those it is about; see `fields.join_tags`
    start = InstantField()
    commit = models.TextField()
    pull_request = models.PositiveIntegerField(null=True)
    findings = models.JSONField()
    # Null if it could not be read. It is text, since PostgreSQL's jsonb would reorder the keys.
    json = models.TextField(null=True)

    class Meta:
        abstract = True


class FileRevision(ParsedFile):
    """A version on the main branch is in force through [start, end)."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="revisions")
    end = InstantField()

    class Meta:
        indexes = [
            models.Index(fields=["kind", "kep", "start"], name="revision_by_kep"),
            models.Index(fields=["kind", "end", "start"], name="revision_by_time"),
        ]


class ProposedRevision(ParsedFile):
    """A version at the head of `pull_request` is in force until that has a later one."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="proposed_revisions")

    class Meta:
        indexes = [models.Index(fields=["kep", "start"], name="proposal_by_kep")]


class GateList(models.Model):
    """A row holds a version of the code's list of feature gates, from when it was first seen."""

    repo = models.TextField()
    seen_at = InstantField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "seen_at"], name="gate_list_seen")]


class Card(models.Model):
    """A row holds a version of an item on a Projects board, from when it was first seen."""

    board = models.TextField()
    uid = models.TextField()
    seen_at = InstantField()
    issue = models.PositiveIntegerField(null=True)
    title = models.TextField()
    fields = models.JSONField(null=True)  # null once it has left the board

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["board", "uid", "seen_at"], name="card_seen")
        ]


class RepoFile(models.Model):
    """A row holds a code repository's file, such as OWNERS. Only its present text is known."""

    repo = models.TextField()
    path = models.TextField()
    text = models.TextField(null=True)  # null if GitHub was asked, and has no such file
    content = models.JSONField(null=True)  # parsed; see `store.files.owners`
    findings = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "path"], name="repo_file_path")]
