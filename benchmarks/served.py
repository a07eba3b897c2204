"""`python -m benchmarks.served ROOT` serves a project's sandbox, and queries it 300 times."""

import sys
from itertools import cycle, islice
from pathlib import Path

from tests.serving import serving

QUERIES = 300


def _query_tables(variables: dict[str, str]) -> None:
    import snowflake.connector

    with snowflake.connector.connect(
        account="bench",
        host=variables["SNOWFLAKE_HOST"],
        port=int(variables["SNOWFLAKE_PORT"]),
        protocol="http",
        user=variables["SNOWFLAKE_USER"],
        authenticator="SNOWFLAKE_JWT",
        private_key_file=variables["SNOWFLAKE_PRIVATE_KEY_PATH"],
    ) as connection:
        cursor = connection.cursor()
        cursor.execute("SHOW TERSE TABLES IN ACCOUNT")
        tables = [f"{database}.{schema}.{name}" for _, name, _, database, schema in cursor]
        for table in islice(cycle(tables), QUERIES):
            cursor.execute(f"SELECT * FROM {table} LIMIT 10")
            cursor.fetchall()


if __name__ == "__main__":
    with serving(Path(sys.argv[1])) as served:
        _query_tables(served.variables)
