"""Each database's own full-text index, over the words of every item."""

from typing import Any

from django.db import migrations

_ADD = "INSERT INTO searchtext_index (rowid, title, body) VALUES (new.id, new.title, new.body);"
_REMOVE = (
    "INSERT INTO searchtext_index (searchtext_index, rowid, title, body) "
    "VALUES ('delete', old.id, old.title, old.body);"
)
_FORWARDS = {
    "sqlite": [
        "CREATE VIRTUAL TABLE searchtext_index USING fts5"
        "(title, body, content='store_searchtext', content_rowid='id', detail=column)",
        f"CREATE TRIGGER searchtext_added AFTER INSERT ON store_searchtext BEGIN {_ADD} END",
        f"CREATE TRIGGER searchtext_removed AFTER DELETE ON store_searchtext BEGIN {_REMOVE} END",
    ],
    "postgresql": [
        "ALTER TABLE store_searchtext ADD COLUMN words tsvector GENERATED ALWAYS AS "
        "(setweight(to_tsvector('simple', title), 'A') || to_tsvector('simple', body)) STORED",
        "CREATE INDEX searchtext_index ON store_searchtext USING gin (words)",
    ],
}
_BACKWARDS = {
    "sqlite": [
        "DROP TRIGGER searchtext_added",
        "DROP TRIGGER searchtext_removed",
        "DROP TABLE searchtext_index",
    ],
    "postgresql": ["ALTER TABLE store_searchtext DROP COLUMN words"],
}


def add_index(_: Any, editor: Any) -> None:
    for statement in _FORWARDS[editor.connection.vendor]:
        editor.execute(statement)


def drop_index(_: Any, editor: Any) -> None:
    for statement in _BACKWARDS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("store", "0010_jobs_and_search")]
    operations = [migrations.RunPython(add_index, drop_index)]
