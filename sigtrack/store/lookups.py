"""Two forms of `in` for long lists."""

from collections.abc import Iterable
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.fields.related_lookups import RelatedIn
from django.db.models.sql.compiler import SQLCompiler


@models.IntegerField.register_lookup
class Among(models.Lookup):
    """For numbers, as one parameter. Django takes milliseconds over a thousand parameters."""

    lookup_name = "among"
    prepare_rhs = False

    def get_db_prep_lookup(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        return "%s", [number_list(value, connection)]

    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> Any:
        column, parameters = self.process_lhs(compiler, connection)
        _, more = self.process_rhs(compiler, connection)
        is_sqlite = connection.vendor == "sqlite"
        test = "IN (SELECT value FROM json_each(%s))" if is_sqlite else "= ANY(%s::bigint[])"
        return f"{column} {test}", (*parameters, *more)


def number_list(numbers: Iterable[int], connection: BaseDatabaseWrapper) -> str:
    listed = ",".join(map(str, numbers))
    return f"[{listed}]" if connection.vendor == "sqlite" else f"{{{listed}}}"


@models.ForeignKey.register_lookup
class EachOf(RelatedIn):
    """For a subquery, by index. Given a few thousand items, PostgreSQL would read every span."""

    lookup_name = "each_of"

    def as_postgresql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> Any:
        column, parameters = self.process_lhs(compiler, connection)
        subquery, more = self.process_rhs(compiler, connection)
        return f"{column} = ANY(ARRAY{subquery})", (*parameters, *more)
