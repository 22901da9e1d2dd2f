"""These tables say where data comes from, and how far each source has got."""

from django.db import models

from sigtrack.store.fields import InstantField


class Source(models.Model):
    class Kind(models.TextChoices):
        GIT = "git"
        GITHUB = "github"
        PROJECTS = "projects"
        TESTGRID = "testgrid"
        ARCHIVE = "archive"

    class State(models.TextChoices):
        SYNCING = "syncing"
        CURRENT = "current"
        RATE_LIMITED = "rate_limited"
        RETRYING = "retrying"
        FAILED = "failed"
        NO_TOKEN = "no_token"
        NO_SCOPE = "no_scope"  # the token may not read it, and all else works without it
        ABSENT = "absent"  # a release's dashboard, before its branch is cut
        RETIRED = "retired"  # the last poller to start was not configured for it; its data stays
        DROPPED = "dropped"  # retired for good, so current reports leave it out

    kind = models.TextField()  # see `sync.kinds`
    name = models.TextField()
    state = models.TextField(default=State.SYNCING)
    progress = models.TextField(default="")
    cursor = models.JSONField(default=dict)
    due_at = models.DateTimeField(null=True)  # null if it is not polled
    priority = models.PositiveSmallIntegerField(default=0)  # of those due, the lowest goes first
    last_success_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)  # in a row
    last_error = models.TextField(default="")  # kept after recovery
    last_error_at = models.DateTimeField(null=True)
    findings = models.JSONField(default=list)
    quota_remaining = models.IntegerField(null=True)
    quota_limit = models.IntegerField(null=True)
    quota_resets_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="source_name")]


class Coverage(models.Model):
    """A source holds a SIG's items of a repository, complete from `since` to `through`."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="coverage")
    repo = models.TextField()
    sig = models.TextField()
    since = InstantField(null=True)  # null for an archive, which does not say
    through = InstantField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "repo", "sig"], name="coverage_scope")
        ]


class RepoStatus(models.Model):
    """A row says that GitHub has had a repository, and why it may be left out; see `visibility`."""

    repo = models.TextField(primary_key=True)
    private = models.BooleanField(default=False)
    hidden = models.BooleanField(default=False)  # its items have no derived rows
    dropped_at = models.DateTimeField(null=True)


class WantedItem(models.Model):
    """A row names an item whose details are still to be fetched, or could not be."""

    class State(models.TextChoices):
        PENDING = "pending"
        SET_ASIDE = "set_aside"
        MISSING = "missing"

    source = models.ForeignKey(Source, models.CASCADE, related_name="wanted")
    number = models.PositiveIntegerField()
    state = models.TextField(default=State.PENDING)
    urgent = models.BooleanField(default=False)  # a recent change goes ahead of the backfill
    failures = models.PositiveIntegerField(default=0)
    is_issue = models.BooleanField(default=False)  # as far as is known
    not_found_once = models.BooleanField(default=False)
    error = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "number"], name="wanted_number")]


class Lease(models.Model):
    """A lease is the right to poll a source or run a job; see `sync.leases`."""

    name = models.TextField(primary_key=True)
    holder = models.TextField()
    expires_at = models.DateTimeField()


class Marker(models.Model):
    """A marker is a named value about the data as a whole; see `store.site` and `store.cache`."""

    name = models.TextField(primary_key=True)
    value = models.TextField()
