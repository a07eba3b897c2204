"""Small queries through snowflake-connector-python, on our server and on fakesnow's."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.harness import ROUNDS, Measurement, Row, peer
from benchmarks.served import QUERIES
from tests.serving import serving

# The same client, from fakesnow's environment, times both servers. No two queries are alike, so
# that no cache of statements can help.
_CLIENT = """
import sys, time
import snowflake.connector

port, user, key, queries = sys.argv[1:]
cursor = snowflake.connector.connect(
    host="127.0.0.1", port=int(port), protocol="http", account="bench", user=user,
    authenticator="SNOWFLAKE_JWT", private_key_file=key, database="BENCH", schema="PUBLIC",
    session_parameters={"CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False},
).cursor()
cursor.execute("CREATE DATABASE IF NOT EXISTS bench")
cursor.execute("CREATE OR REPLACE TABLE orders (id INT, region VARCHAR(9), total NUMBER(9,2))")
values = ", ".join(f"({n}, 'r{n % 7}', {n}.25)" for n in range(1000))
cursor.execute(f"INSERT INTO orders VALUES {values}")
start = time.perf_counter()
for n in range(int(queries)):
    rows = cursor.execute(f"SELECT id, region, total FROM orders WHERE id = {n}").fetchall()
    assert [row[:2] for row in rows] == [(n, f"r{n % 7}")]
print(time.perf_counter() - start)
"""


def rows(folder: Path) -> Iterator[Row]:
    python = peer("fakesnow", "fakesnow[server]==0.12.1", "snowflake-connector-python<5") / "python"
    with serving(folder) as (_, _, variables), _fakesnow(python) as their_port:
        login = [variables["SNOWFLAKE_USER"], variables["SNOWFLAKE_PRIVATE_KEY_PATH"], str(QUERIES)]

        def seconds(port: str) -> float:
            argv = [str(python), "-c", _CLIENT, port, *login]
            return float(subprocess.check_output(argv, env=variables))

        ports = (variables["SNOWFLAKE_PORT"], their_port)
        turns = [[seconds(port) for port in ports] for _ in range(ROUNDS + 1)][1:]
    ours, theirs = (Measurement(median(times)) for times in zip(*turns, strict=True))
    job = "Small queries through the connector"
    yield Row(job, f"{QUERIES} lookups in 1,000 rows", ours, "fakesnow 0.12.1", theirs, goal=2)


@contextmanager
def _fakesnow(python: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Without uvicorn's line for each request, as our server writes none.
    options = ["--host", "127.0.0.1", "--port", str(port), "--log-level", "error"]
    command = [python, "-m", "uvicorn", "fakesnow.server:app", *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield str(port)
        finally:
            server.terminate()
