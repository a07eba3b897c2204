"""Logins, retries and bad requests, over plain HTTP."""

import gzip
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

LOGIN = "/session/v1/login-request"
QUERY = "/queries/v1/query-request"
LIMIT = 16 * 2**20


@pytest.fixture(scope="module")
def admin(server, own_public_key):
    with server.connect() as connection:
        cursor = connection.cursor()
        cursor.execute(
            f"""CREATE USER eve RSA_PUBLIC_KEY = '{own_public_key}' DEFAULT_ROLE = SYSADMIN;
            GRANT ROLE SYSADMIN TO USER eve; CREATE WAREHOUSE private_wh""",
            num_statements=3,
        )
        yield cursor


@pytest.fixture(scope="module")
def log_in(server, admin, own_key):
    return partial(server.log_in, user="EVE", key=own_key)


@pytest.fixture
def token(log_in):
    return log_in("warehouse=util_wh")["data"]["token"]


def test_a_login_gets_the_users_default_role_and_its_own_token(log_in):
    first, second = log_in()["data"], log_in("roleName=public")["data"]
    assert [data["sessionInfo"]["roleName"] for data in (first, second)] == ["SYSADMIN", "PUBLIC"]
    assert first["token"] != second["token"]
    assert len(first["token"]) >= 32


@pytest.mark.parametrize(
    "fault",
    [
        {"exp": 1},
        {"exp": None},
        {"iat": 1},
        {"iat": "soon"},
        {"iss": "O-A.EVE.SHA256:other"},
        {"iss": None},
        {"user": "NOBODY"},
        {"user": "SANDBOX"},
        {"user": "SNOWSTACK_DEPLOY"},
        {"signer": (None, "none")},
        {"signer": ("a shared secret of sufficient length", "HS256")},
    ],
    ids=str,
)
def test_a_faulty_token_is_refused(log_in, fault):
    reply = log_in(**fault)
    assert (reply["success"], reply["code"]) == (False, "390144")


def test_the_right_fingerprint_does_not_excuse_a_wrong_key(server, log_in):
    assert log_in(signer=(server.key, "RS256"))["code"] == "390144"


def test_a_password_is_refused_and_not_logged(server):
    _, reply = server.post(LOGIN, {"data": {"LOGIN_NAME": server.user, "PASSWORD": "hunter2"}})
    assert "key pairs only" in reply["message"]
    assert "hunter2" not in server.log.read_text()


def test_a_login_checks_its_role(log_in):
    assert log_in("roleName=ACCOUNTADMIN")["code"] == "390186"
    assert log_in("roleName=NOBODY")["code"] == "390189"


@pytest.mark.parametrize("warehouse", ["nowhere", "private_wh"])
def test_a_login_checks_its_warehouse_when_the_driver_asks(log_in, warehouse):
    asking = {"CLIENT_VALIDATE_DEFAULT_PARAMETERS": True}
    assert log_in(f"warehouse={warehouse}", parameters=asking)["code"] == "390201"
    assert log_in(f"warehouse={warehouse}")["data"]["sessionInfo"]["warehouseName"] is None


def test_an_open_session_loses_what_its_user_loses(server, admin, log_in, own_public_key):
    admin.execute(f"CREATE USER temp RSA_PUBLIC_KEY_2 = '{own_public_key}'")
    admin.execute("GRANT ROLE SYSADMIN TO USER temp")
    token = log_in("roleName=SYSADMIN", user="TEMP")["data"]["token"]
    admin.execute("REVOKE ROLE SYSADMIN FROM USER temp")
    assert server.query(token, "CREATE DATABASE too_late")["code"] == "003001"
    admin.execute("ALTER USER temp SET DISABLED = TRUE")
    assert server.query(token, "SELECT 1")["code"] == log_in(user="TEMP")["code"] == "390101"


def test_a_query_needs_a_live_session(server, token):
    assert server.post(QUERY, {"sqlText": "SELECT 1"})[0] == 401
    assert server.query("guessed", "SELECT 1")["code"] == "390111"
    assert server.query(token, "SELECT 1")["data"]["rowset"] == [["1"]]
    server.post("/session?delete=true", token=token)
    assert server.query(token, "SELECT 1")["code"] == "390111"


def test_a_drivers_session_cannot_call_the_command_lines_paths(server, token):
    for path in ("open", "reset"):
        assert server.post(f"/snowstack/{path}", {}, token)[0] == 403


def test_a_retried_request_runs_once(server, token):
    server.query(token, "CREATE DATABASE retried")
    server.query(token, "CREATE TABLE t (id INT)")
    with ThreadPoolExecutor(4) as pool:
        replies = list(
            pool.map(lambda _: server.query(token, "INSERT INTO t VALUES (1)", "r1"), range(8))
        )
    assert len({reply["data"]["queryId"] for reply in replies}) == 1
    assert server.query(token, "SELECT COUNT(*) FROM t", "r2")["data"]["rowset"] == [["1"]]


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://127.0.0.1"}, {"Origin": "null"}, {"Host": "rebound.example"}]
)
def test_a_web_page_is_kept_out(server, token, headers):
    assert server.post(QUERY, {"sqlText": "SELECT 1"}, token, **headers)[0] == 403


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        (QUERY, b"{", {}, 400),
        (QUERY, b"\xff\xfe\xfd", {}, 400),
        (QUERY, b"[" * 100_000, {}, 400),
        (QUERY, b"[]", {}, 400),
        (QUERY, b'{"sqlText": 1}', {}, 400),
        (QUERY, b'{"sqlText": "SELECT \'\\ud800\'"}', {}, 400),
        (QUERY, b'{"sqlText": "SELECT 1", "parameters": {"MULTI_STATEMENT_COUNT": []}}', {}, 400),
        (QUERY, b"not gzip", {"Content-Encoding": "gzip"}, 400),
        (QUERY, b"", {"Content-Length": str(LIMIT + 1)}, 413),
        (QUERY, gzip.compress(b" " * (2 * LIMIT), 1, mtime=0), {"Content-Encoding": "gzip"}, 413),
        (LOGIN, b'{"data": []}', {}, 400),
        (LOGIN, b" " * 100_000, {}, 413),
        ("/nowhere", b"{}", {}, 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_and_the_server_lives_on(
    server, token, path, body, headers, status
):
    got, reply = server.post(path, body, token, **headers)
    assert (got, reply["success"]) == (status, False)
    assert reply["message"]
    assert server.query(token, "SELECT 1")["success"]


@pytest.mark.parametrize(
    "bindings",
    [
        {"1": {"type": "FIXED", "value": "1); DROP"}},
        {"1": {"type": "FIXED", "value": "1e999999999"}},
        {"1": {"type": "DATE", "value": "9" * 30}},
        {"1": {"type": "TEXT", "value": {}}},
        {"1": {"type": "TEXT", "value": "\ud800"}},
        {"1": "bare"},
        {"2": {"type": "TEXT", "value": "x"}},
        {"1": {"type": "TEXT", "value": []}},
    ],
    ids=ascii,
)
def test_a_bad_binding_is_named(server, token, bindings):
    assert "bind variable" in server.query(token, "SELECT ?", bindings=bindings)["message"].lower()


def test_an_empty_statement_is_an_error(server, token):
    assert server.query(token, " -- nothing\n;")["code"] == "000900"


def test_broken_http_is_refused_without_logging_its_token(server, token):
    with socket.create_connection(("127.0.0.1", server.port), 30) as raw:
        raw.sendall(f'POST / HTTP/1.1\r\nAuthorization: Token="{token}"\0\r\n\r\n'.encode())
        assert b" 400 " in raw.recv(100)
    assert token not in server.log.read_text()
