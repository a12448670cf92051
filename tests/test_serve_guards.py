"""netling serve: who is answered, and what is refused."""

import contextlib
import json
import select
from concurrent.futures import ThreadPoolExecutor

import pytest
from served import CSV, JSON, XML, Server, wait_until

QUESTION = {"rows": [{"x1": 0, "x2": 1}]}
LESSON = {"rows": [{"x1": 0, "x2": 1, "y1": 1}]}
MEGABYTE = 1 << 20
HEAD = b"POST /predict HTTP/1.1\r\nHost: localhost\r\n"


def untrained(netling, *options, **settings):
    return Server(netling, "--new", "2,2,1", *options, **settings)


def status(server, **headers):
    return server.send("POST", "/predict", QUESTION, **headers).status


def is_closed(link):
    with contextlib.suppress(ConnectionError):
        return bool(select.select([link], [], [], 0)[0]) and not link.recv(1000)
    return True


def test_host_and_origin_must_be_the_servers_own(netling):
    with untrained(netling, "--allow-host", "models.example") as server:
        assert server.address == f"http://127.0.0.1:{server.port}"
        for host in ["localhost", "LocalHost:9", "[::1]:80", "models.example:443"]:
            assert status(server, Host=host) == 200
        for host in ["other.example", "localhost.other.example", "localhost:1@x", "192.0.2.1", ""]:
            assert status(server, Host=host) == 403
        assert status(server, Origin=server.address) == 200
        for origin in ["http://other.example", "null", "http://127.0.0.1:1"]:
            assert status(server, Origin=origin) == 403
        asked = {"Origin": server.address, "Access_Control_Request_Method": "POST"}
        for answer in server.send("OPTIONS", "/predict", **asked), server.send("GET", "/health"):
            assert not [x for x in answer.headers if x.lower().startswith("access-control")]


def test_whatever_changes_state_needs_the_token(netling):
    with untrained(netling, token="") as server:
        assert len(server.token) == 48
        weights = server.ask("GET", "/weights", Authorization=None)
        changes = [("POST", "/learn", LESSON), ("PUT", "/weights", weights), ("POST", "/restore/1")]
        for wrong in [None, "Bearer ", server.token, f"Bearer {server.token[:-1]}x"]:
            assert {server.send(*x, Authorization=wrong).status for x in changes} == {401}
        health = server.health()
        assert (health["version"], health["learning"]["rows"]) == (1, 0)
        assert {server.send(*x).status for x in changes} == {200}


def test_off_loopback_everything_needs_it(netling):
    with untrained(netling, "--host", "0.0.0.0", token="") as server:
        for path, operations in server.ask("GET", "/openapi.json")["paths"].items():
            for method in operations:
                assert server.send(method.upper(), path, Authorization=None).status == 401
        assert status(server) == 200


def hostile_messages():
    """Each with its type, and part of the reason that it is refused."""
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    attributes = " ".join(f'a{n}=""' for n in range(300_000))
    return [
        (JSON, " " * (5 * MEGABYTE), "larger than the limit"),
        (JSON, '{"rows":' + "[" * 3 * MEGABYTE, "nested"),
        (JSON, '{"rows":[' + "{}," * MEGABYTE + "{}]}", "in parts"),
        (JSON, '{"rows":[' + "1," * (2 * MEGABYTE - 20) + "1]}", "in parts"),
        (JSON, '{"rows":[{"x1":1e999,"x2":0}]}', "malformed"),
        (JSON, b"\xff\xfe\x01", "malformed"),
        (XML, "<message>" + "<row>" * 700_000, "does not belong"),
        (XML, f'<!DOCTYPE m [<!ENTITY e0 "ha">{laughs}]><message>&e9;</message>', "no DOCTYPE"),
        (XML, '<!DOCTYPE m [<!ENTITY e SYSTEM "server.log">]><message>&e;</message>', "no DOCTYPE"),
        (XML, '<?xml version="1.0" encoding="UTF-7"?>+ADw-message/+AD4-', "malformed"),
        (XML, "<message/>".encode("utf-16"), "null byte"),
        (XML, '<message><row><field name="x1">&e;</field></row></message>', "malformed"),
        (XML, f"<message {attributes}/>", "too many attributes"),
        (CSV, "x1,x2\n" + "1,2\n" * 900_000, "in parts"),
        (CSV, f"{'x' * MEGABYTE},x2\n" + "1,2\n" * 40_000, "in parts"),
        (CSV, "," * 3 * MEGABYTE, "too many columns"),
    ]


def refuse_all(server):
    for kind, body, reason in hostile_messages():
        answer = server.send("POST", "/learn", body, kind)
        assert answer.status in (400, 413)
        assert reason in answer.json["error"]


def test_hostile_messages_are_refused_and_change_nothing(netling):
    with untrained(netling) as server:
        refuse_all(server)
        assert server.health()["learning"]["rows"] == 0


@pytest.mark.optimised
def test_many_at_once_take_bounded_memory_and_others_are_answered(netling):
    with untrained(netling) as server, ThreadPoolExecutor(6) as pool:
        floods = [pool.submit(refuse_all, server) for _ in range(6)]
        answered = 0
        while not all(x.done() for x in floods):
            assert status(server) == 200
            answered += 1
        assert [x.result() for x in floods] == [None] * 6
        assert answered > 10
        assert server.peak_memory() < 400 * MEGABYTE


def test_an_oversized_body_is_refused_before_it_is_sent(netling):
    with untrained(netling, "--max-body", 0.01) as server:
        with server.connect() as link:
            link.sendall(HEAD + b"Content-Length: 99000000000\r\n\r\n")
            assert link.recv(100).startswith(b"HTTP/1.1 413")
        assert server.send("POST", "/predict", iter([b" " * 1000] * 100)).status == 413
        assert server.send("POST", "/predict", iter([json.dumps(QUESTION).encode()])).status == 200


def test_large_bodies_that_are_never_finished_share_a_budget(netling):
    with untrained(netling, "--max-body", 0.1) as server, contextlib.ExitStack() as links:
        for _ in range(20):
            link = links.enter_context(server.connect())
            link.sendall(HEAD + b"Content-Length: 100000\r\n\r\n" + b" " * 99_999)
        large = json.dumps(QUESTION).ljust(50_000)
        wait_until(lambda: server.send("POST", "/predict", large).status == 503, seconds=5)
        assert status(server) == 200
        links.close()
        wait_until(lambda: server.send("POST", "/predict", large).status == 200)


@pytest.mark.threads
@pytest.mark.parametrize("start", [b"", HEAD + b"X-Slow: ", HEAD + b"Content-Length: 9999\r\n\r\n"])
def test_a_slow_client_is_dropped_though_it_never_idles(netling, start):
    with untrained(netling, "--timeout", 0.5) as server, server.connect() as link:
        link.sendall(start)

        def is_dropped():
            assert status(server) == 200
            with contextlib.suppress(ConnectionError):
                link.send(b"x" if start else b"")
            return is_closed(link)

        wait_until(is_dropped, seconds=10)


@pytest.mark.threads
def test_idle_connections_make_way_for_new_ones(netling):
    options = ("--max-connections", 8, "--timeout", 600)
    with untrained(netling, *options) as server, contextlib.ExitStack() as stack:
        links = [stack.enter_context(server.connect()) for _ in range(150)]
        assert status(server) == 200
        wait_until(lambda: sum(not is_closed(link) for link in links) <= 8, seconds=10)


def test_the_journal_stops_growing_at_its_limit(netling):
    with untrained(netling, "--learn", "live", "--max-journal", 0.001) as server:
        statuses = [server.send("POST", "/learn", LESSON).status for _ in range(40)]
        assert statuses == sorted(statuses)
        assert set(statuses) == {200, 507}
        assert server.health()["learning"]["rows"] == statuses.count(200)
        assert status(server) == 200
    assert (netling.folder / "live" / "journal.jsonl").stat().st_size <= MEGABYTE / 1000
