"""These tables hold what a subproject's git, milestones and pull requests say."""

from django.db import models

from sigtrack.store.fields import InstantField
from sigtrack.store.models.items import Item
from sigtrack.store.models.sources import Source


class GitRef(models.Model):
    """A row holds a tag or a branch, and the pull requests that it has beyond `base`."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    repo = models.TextField()
    name = models.TextField()
    is_tag = models.BooleanField()
    commit = models.TextField()
    at = InstantField()
    base = models.TextField(null=True)  # a commit; null for the first release
    merges = models.TextField()  # JSON

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repo", "is_tag", "name"], name="git_ref")]


class Milestone(models.Model):
    """A row holds a version of a milestone, from when it was first seen."""

    repo = models.TextField()
    number = models.PositiveIntegerField()
    seen_at = InstantField()
    title = models.TextField(null=True)  # null once it has been deleted
    created_at = InstantField(null=True)
    due_on = InstantField(null=True)
    closed_at = InstantField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repo", "number", "seen_at"], name="milestone_seen")
        ]


class Citation(models.Model):
    """A row says that the pull request `item` cites another item of its repository."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repo = models.TextField()
    pull_request = models.PositiveIntegerField()
    cited = models.PositiveIntegerField()
    fixes = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["repo", "cited"], name="citation_by_cited")]


class KepChange(models.Model):
    """A row holds one change on the main branch to a KEP's file, or to the list of gates."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+")
    repo = models.TextField()
    kind = models.TextField()  # empty for a file whose contents are not read
    path = models.TextField()
    at = InstantField()
    commit = models.TextField()
    pull_request = models.PositiveIntegerField(null=True)
    is_deletion = models.BooleanField()
    json = models.TextField(null=True)  # null if it was not read, or could not be

    class Meta:
        indexes = [models.Index(fields=["repo", "kind"], name="kep_change_by_repo")]


class KepCitation(models.Model):
    """A row says that the pull request `item` names or changes a KEP of its own repository."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    repo = models.TextField()
    pull_request = models.PositiveIntegerField()
    kep = models.PositiveIntegerField()
    basis = models.TextField()
    since = InstantField()

    class Meta:
        indexes = [models.Index(fields=["repo", "kep"], name="kep_citation_by_repo")]
