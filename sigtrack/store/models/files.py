from django.db import models

from sigtrack.store.models.sources import Source


class FileKind(models.TextChoices):
    KEP = "kep"
    PRR = "prr"
    SCHEDULE = "schedule"
    EXCEPTIONS = "exceptions"
    RELEASE_NOTES = "release_notes"
    SIGS = "sigs"


class FileRevision(models.Model):
    """A parsed version of a file, in force through [start, end). The clone holds the raw text."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="revisions")
    kind = models.TextField()  # a FileKind
    path = models.TextField()
    kep = models.PositiveIntegerField(null=True)
    releases = models.TextField()  # those it is about; see `store.tags`
    start = models.DateTimeField()
    end = models.DateTimeField()
    commit = models.TextField()
    pull_request = models.PositiveIntegerField(null=True)
    findings = models.JSONField()
    content = models.JSONField(null=True)  # null if it could not be read

    class Meta:
        indexes = [
            models.Index(fields=["kind", "kep", "start"], name="revision_by_kep"),
            models.Index(fields=["kind", "end", "start"], name="revision_by_time"),
        ]


class RepoFile(models.Model):
    """A code repository's file, such as OWNERS. Only its present text is known."""

    repo = models.TextField()
    path = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "path"], name="repo_file_path")]
