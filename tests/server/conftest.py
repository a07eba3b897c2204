import json
import subprocess
import sys
import time
from base64 import b64encode
from contextlib import ExitStack, closing
from hashlib import sha256
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

import jwt
import pytest
import snowflake.connector
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.projects import clean_environment
from tests.serving import serving

SNOWSTACK = (sys.executable, "-m", "snowstack")


class Server:
    """`snowstack sandbox serve` in its own process."""

    def __init__(self, root):
        self.root = root
        self.log = root / "server.log"
        self._running = ExitStack()
        with self.log.open("w") as log:
            started = self._running.enter_context(serving(root, "--port", "0", log=log))
        self.process, self.printed, self.variables = started
        self.port = int(self.variables["SNOWFLAKE_PORT"])
        self.user = self.variables["SNOWFLAKE_USER"]
        self.key_file = self.variables["SNOWFLAKE_PRIVATE_KEY_PATH"]
        self.key = serialization.load_pem_private_key(Path(self.key_file).read_bytes(), None)

    def connect(self, **arguments):
        defaults = {"user": self.user, "authenticator": "SNOWFLAKE_JWT", "account": "org-account"}
        if "private_key" not in arguments:
            defaults["private_key_file"] = self.key_file
        address = {"host": "127.0.0.1", "port": self.port, "protocol": "http"}
        defaults["enable_server_session_keep_alive_auto_detection"] = False
        return snowflake.connector.connect(**defaults | arguments, **address)

    def post(self, path, body=b"", token=None, **headers):
        if token:
            headers["Authorization"] = f'Snowflake Token="{token}"'
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            content = body if isinstance(body, bytes) else json.dumps(body)
            connection.request("POST", path, content, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def log_in(self, query="", user=None, key=None, signer=None, parameters=None, **changes):
        """Signs a token as a driver does. `signer` is another key and algorithm to sign with."""
        key = key or self.key
        public = key.public_key().public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        subject, now = f"O-A.{user or self.user}", int(time.time())
        claims = {
            "sub": subject,
            "iss": f"{subject}.SHA256:{b64encode(sha256(public).digest()).decode()}",
            "iat": now,
            "exp": now + 60,
            **changes,
        }
        given = {name: value for name, value in claims.items() if value is not None}
        token = jwt.encode(given, *signer or (key, "RS256"))
        data = {"AUTHENTICATOR": "SNOWFLAKE_JWT", "TOKEN": token, "SESSION_PARAMETERS": parameters}
        return self.post(f"/session/v1/login-request?{query}", {"data": data})[1]

    def query(self, token, sql, request_id="", **more):
        path = f"/queries/v1/query-request?requestId={request_id}"
        return self.post(path, {"sqlText": sql, **more}, token)[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._running.close()


@pytest.fixture(scope="session")
def start_server():
    return Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server in an empty folder. Tests that share it keep to their own databases."""
    with Server(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="session")
def database_names():
    return (f"DB{number}" for number in count())


@pytest.fixture
def connect(server, database_names):
    """Opens connections to a new database."""
    database = next(database_names)
    with ExitStack() as stack:

        def opened(**arguments):
            connection = server.connect(database=database, **arguments)
            stack.callback(connection.close)
            return connection

        opened().cursor().execute(f"CREATE DATABASE {database}")
        yield opened


@pytest.fixture
def cursor(connect):
    return connect().cursor()


@pytest.fixture(scope="session")
def own_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@pytest.fixture(scope="session")
def own_public_key(own_key):
    pem = own_key.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return "".join(pem.decode().splitlines()[1:-1])


@pytest.fixture(scope="session")
def cli():
    """Runs the command line where no real account's variables can reach it."""

    def run(root, *arguments, variables=None, cwd=None):
        return subprocess.run(
            [*SNOWSTACK, "-C", root, *arguments],
            env=clean_environment(**variables or {}),
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=60,
        )

    return run
