"""The tables that run records hold."""

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lib.errors import InputError
from sentlab.tables.table import Table

TABLES = TypeAdapter(list[Table])


def for_record(tables: Iterable[Table]) -> list[dict[str, Any]]:
    return list(TABLES.dump_python(list(tables), mode="json", exclude_defaults=True))


def in_records(records: Iterable[dict[str, Any]]) -> dict[str, Table]:
    """By their keys. Where several lessons fill one table, their rows are joined."""
    found: dict[str, Table] = {}
    for record in records:
        try:
            tables = TABLES.validate_python(record.get("tables", []))
        except ValidationError:
            raise InputError(f"A table in the record of {record['notebook']} is damaged.") from None
        for table in tables:
            if not (table.key.isascii() and table.key.replace("-", "").isalnum()):  # it names files
                raise InputError(f"A table in the record of {record['notebook']} has no valid name.")
            found[table.key] = found.get(table.key, table).merged(table)
    return found
