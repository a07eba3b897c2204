"""The Scripting block that loads a table's seeds, and can run again without harm.

The scripts fill a temporary copy of the table, so they cannot touch anyone's rows, and a failing
one loads nothing. One transaction then takes the difference to the real table. A ledger has a hash
of each cell that was loaded: a row that no longer matches was changed, and is no longer the seed's.

A ledger row has the version of the scripts that loaded it. That of a seed which loads once has the
seed's mark instead, and later loads pass over both that seed and its rows.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from snowstack.model.kinds.table import Column, TableSpec
from snowstack.model.names import MAX_IDENTIFIER_LENGTH, ObjectName, spell, string_literal
from snowstack.sql.tokens import is_constant

# A stored format: another layout needs another name.
LEDGER = "SNOWSTACK_SEED_LEDGER"

_PREPARE = """\
CREATE TABLE IF NOT EXISTS {ledger} (TABLE_NAME VARCHAR, SCRIPTS VARCHAR, CELLS OBJECT)
  COMMENT = 'Hashes of the rows that snowstack seeds loaded (format 1).';"""

# WHOLE hashes all of a row, and tells whose it is. ID hashes what the scripts set, and tells which
# of their rows it stands for. Snowflake cannot delete just one of two equal rows,
# so all are deleted, and those that should stay are inserted again.
_WEEDING = """\
INSERT INTO {counts} SELECT WHOLE, ID, PRESENT, OURS, GREATEST(0,
    LEAST(OURS, SUM(OURS) OVER (PARTITION BY ID ORDER BY WHOLE) - COALESCE(WANTED, 0)))
  FROM (SELECT P.*, LEAST(P.PRESENT, COALESCE(L.LOADED, 0)) AS OURS, W.WANTED
    FROM (SELECT {whole} AS WHOLE, {id} AS ID, COUNT(*) AS PRESENT FROM {table} R GROUP BY 1, 2) P
    LEFT JOIN (SELECT {loaded} AS WHOLE, COUNT(*) AS LOADED FROM {ledger}
      WHERE TABLE_NAME = {name}{unmarked} GROUP BY 1) L ON L.WHOLE = P.WHOLE
    LEFT JOIN (SELECT {id} AS ID, COUNT(*) AS WANTED FROM {wanted} R GROUP BY 1) W ON W.ID = P.ID
    WHERE L.LOADED > 0 OR W.WANTED > 0);
INSERT INTO {spared} SELECT R.* FROM {table} R JOIN {counts} C ON C.WHOLE = {whole}
  WHERE C.STALE > 0 QUALIFY ROW_NUMBER() OVER (PARTITION BY C.WHOLE ORDER BY C.ID) > C.STALE;
DELETE FROM {table} R WHERE {whole} IN (SELECT WHOLE FROM {counts} WHERE STALE > 0);
INSERT INTO {table} SELECT * FROM {spared};
"""
_LOAD = """\
IF (NOT EXISTS (SELECT 1 FROM {ledger} WHERE TABLE_NAME = {name} AND SCRIPTS = {version})
    OR NOT EXISTS (SELECT 1 FROM {table})) THEN
CREATE OR REPLACE TEMPORARY TABLE {wanted} LIKE {table};
{scripts}
CREATE OR REPLACE TEMPORARY TABLE {spared} LIKE {table};
CREATE OR REPLACE TEMPORARY TABLE {counts} (WHOLE INT, ID INT, PRESENT INT, OURS INT, STALE INT);
BEGIN TRANSACTION;
{weeding}INSERT INTO {table} ({columns}) SELECT {values}
  FROM (SELECT *, SEQ8() AS SNOWSTACK$ORDER, {id} AS SNOWSTACK$ID FROM {wanted} R) R
  LEFT JOIN (SELECT ID, SUM(PRESENT - STALE) AS STAYING FROM {counts} GROUP BY 1) C
    ON C.ID = R.SNOWSTACK$ID{key_is_free}
  QUALIFY ROW_NUMBER() OVER (PARTITION BY R.SNOWSTACK$ID ORDER BY {order}) > COALESCE(C.STAYING, 0)
  ORDER BY {order};
DELETE FROM {ledger} WHERE TABLE_NAME = {name}{unmarked};
INSERT INTO {ledger} SELECT {name}, {version}, R.CELLS
  FROM (SELECT OBJECT_CONSTRUCT({cells}) AS CELLS, {whole} AS WHOLE FROM {table} R
    WHERE {id} IN (SELECT {id} FROM {wanted} R)) R
  LEFT JOIN {counts} C ON C.WHOLE = R.WHOLE
  QUALIFY ROW_NUMBER() OVER (PARTITION BY R.WHOLE ORDER BY C.ID) > COALESCE(C.PRESENT - C.OURS, 0);
{marking}COMMIT;
{dropping}DROP TABLE {wanted};
DROP TABLE {spared};
DROP TABLE {counts};
END IF;"""

_BEFORE_MARKED_SEEDS = """\
DELETE FROM {ledger} WHERE TABLE_NAME = {name} AND NOT EXISTS (SELECT 1 FROM {table});
CREATE OR REPLACE TEMPORARY TABLE {marks} (ID INT, MARK VARCHAR);"""
_MARKED_SEED = """\
IF (NOT EXISTS (SELECT 1 FROM {ledger} WHERE TABLE_NAME = {name} AND SCRIPTS = {mark})) THEN
{script}
INSERT INTO {marks} SELECT {id}, {mark} FROM {wanted} R WHERE {id} NOT IN (SELECT ID FROM {marks});
END IF;"""
# The last statement keeps the version when all rows are marked. Its cells match no row.
_MARKING = """\
UPDATE {ledger} SET SCRIPTS = M.MARK
  FROM (SELECT DISTINCT {whole} AS WHOLE, S.MARK FROM {table} R JOIN {marks} S ON S.ID = {id}
    WHERE S.MARK <> {version}) M
  WHERE TABLE_NAME = {name} AND SCRIPTS = {version} AND {loaded} = M.WHOLE;
INSERT INTO {ledger} SELECT {name}, {version}, OBJECT_CONSTRUCT({no_cells});
"""


def is_made_up(column: Column) -> bool:
    """Whether the table gives it a value of its own, such as a number or the time."""
    return column.autoincrement or (column.default is not None and not is_constant(column.default))


def scratch_table(table: ObjectName, purpose: str = "SEED") -> ObjectName:
    """A temporary table beside `table`. The scripts fill the one for the default purpose."""
    suffix = f"$SNOWSTACK_{purpose}"
    return table.parent.child(table.last[: MAX_IDENTIFIER_LENGTH - len(suffix)] + suffix)


class Script(NamedTuple):
    """One seed."""

    statements: Sequence[str]  # Already aimed at the scratch table.
    mark: str  # Only a seed that loads once has one.

    def __str__(self) -> str:
        return "\n".join(f"{statement};" for statement in self.statements)


class SeedBlock(NamedTuple):
    table: TableSpec
    columns: Sequence[Column]  # Those that tell which row of the scripts a row stands for.
    scripts: Sequence[Script]
    version: str  # The scripts run when this is new to the ledger, or the table is empty.

    def statement(self, is_empty: bool = False) -> str:
        """A table that `is_empty` has no old rows to weed out."""
        steps = [_PREPARE.format(ledger=self._ledger), *self.renames(), self._load(is_empty)]
        body = "\n".join(("BEGIN", *steps, "EXCEPTION WHEN OTHER THEN ROLLBACK; RAISE;", "END"))
        return "EXECUTE IMMEDIATE " + (string_literal(body) if "$$" in body else f"$$\n{body}\n$$")

    def renames(self) -> Iterator[str]:
        """The ledger follows `renamed_from`."""
        update, name = f"UPDATE {self._ledger} SET", string_literal(self.table.name.last)
        if self.table.renamed_from:
            former = string_literal(self.table.renamed_from)
            yield (
                f"{update} TABLE_NAME = {name} WHERE TABLE_NAME = {former}"
                f" AND NOT EXISTS (SELECT 1 FROM {self._ledger} WHERE TABLE_NAME = {name});"
            )
        for column in self.table.columns:
            if column.renamed_from:
                old, new = string_literal(column.renamed_from), string_literal(column.name)
                yield (
                    f"{update} CELLS = OBJECT_INSERT(OBJECT_DELETE(CELLS, {old}), {new},"
                    f" GET(CELLS, {old})) WHERE TABLE_NAME = {name}"
                    f" AND GET(CELLS, {old}) IS NOT NULL AND GET(CELLS, {new}) IS NULL;"
                )

    @property
    def _ledger(self) -> ObjectName:
        return self.table.name.parent.child(LEDGER)

    def _load(self, is_empty: bool) -> str:
        terms = self._terms()
        marks = [string_literal(script.mark) for script in self.scripts if script.mark]
        terms["unmarked"] = f" AND SCRIPTS NOT IN ({', '.join(marks)})" if marks else ""
        terms["weeding"] = "" if is_empty else _WEEDING.format(**terms)
        if not marks:
            scripts = "\n".join(filter(None, map(str, self.scripts)))
            return _LOAD.format(**terms, scripts=scripts, marking="", dropping="")
        seeds = (
            _MARKED_SEED.format(**terms, script=s, mark=string_literal(s.mark or self.version))
            for s in self.scripts
        )
        return _LOAD.format(
            **terms,
            scripts="\n".join((_BEFORE_MARKED_SEEDS.format(**terms), *seeds)),
            marking=_MARKING.format(**terms),
            dropping=f"DROP TABLE {terms['marks']};\n",
        )

    def _terms(self) -> dict[str, object]:
        name, every = self.table.name, self.table.columns
        # Scripts may rely on rows being numbered in the order that they give.
        numbered = (f"R.{spell(column.name)}" for column in every if column.autoincrement)
        # A default that ran for the scratch table does not run again: a sequence would skip.
        copied = [spell(c.name) for c in every if c in self.columns or not c.autoincrement]
        return {
            "table": name,
            "name": string_literal(name.last),
            "ledger": self._ledger,
            "wanted": scratch_table(name),
            "spared": scratch_table(name, "SPARED"),
            "counts": scratch_table(name, "COUNTS"),
            "marks": scratch_table(name, "MARKS"),
            "version": string_literal(self.version),
            "columns": ", ".join(copied),
            "values": ", ".join(f"R.{column}" for column in copied),
            "id": f"HASH({', '.join(f'R.{spell(column.name)}' for column in self.columns)})",
            "whole": f"HASH({', '.join(map(_row_cell, every))})",
            "loaded": f"HASH({', '.join(map(_ledger_cell, every))})",
            "cells": ", ".join(f"{string_literal(c.name)}, {_row_cell(c)}" for c in every),
            "no_cells": ", ".join(f"{string_literal(column.name)}, 0" for column in every),
            "key_is_free": self._key_is_free(),
            "order": next(numbered, "R.SNOWSTACK$ORDER"),
        }

    def _key_is_free(self) -> str:
        """Someone else's row with the same primary key wins, and is not doubled."""
        key = self.table.primary_key.columns if self.table.primary_key else ()
        if not key or not set(key) <= {column.name for column in self.columns}:
            return ""
        key_id = f"HASH({', '.join(f'R.{spell(column)}' for column in key)})"
        return f"\n  WHERE {key_id} NOT IN (SELECT {key_id} FROM {self.table.name} R)"


def _row_cell(column: Column) -> str:
    return f"HASH(R.{spell(column.name)})"


def _ledger_cell(column: Column) -> str:
    """A column added after the load holds its default in the rows that were loaded."""
    added = f"({column.default})::{column.type}" if is_constant(column.default or "") else "NULL"
    return f"COALESCE(GET(CELLS, {string_literal(column.name)})::NUMBER(19), HASH({added}))"
