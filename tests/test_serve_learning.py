"""netling serve --learn: the journal, drift and garbage, lessons in messages, and crashes."""

import contextlib
import http.client
import itertools
import json
import random
import resource
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
import samples
from conftest import ROOT
from samples import QUICK, TINY_NETWORK, plots, rmse, species, without
from served import CSV, JSON, XML, Server, rows_of
from test_serve import assert_valid

LEARNING = ("model.netling", "--learn", "live", "--data", "train.csv")
XOR = dict(zip(["x1", "x2", "y1"], samples.XOR.values(), strict=True))
XOR_LINE = json.dumps({"rows": rows_of(XOR)})


def journal(netling):
    lines = (netling.folder / "live" / "journal.jsonl").read_text().splitlines()
    return [row for line in lines for row in json.loads(line)["rows"]]


def error_on(server, table):
    return rmse(server.predict(without(table, "y")), table["y"])


def shifted(rows, seed):
    """The same inputs now give other values."""
    table = plots(rows, seed)
    return {**table, "y": table["y"] + 1 + 0.5 * table["b"]}


def moved(rows, seed):
    """The same law, at inputs that the model has never met."""
    table = plots(rows, seed)
    a = 3 + table["a"]
    return {**table, "a": a, "y": table["y"] - np.sin(2 * table["a"]) + np.sin(2 * a)}


@pytest.mark.optimised
def test_after_the_law_drifts_the_error_falls(fitted):
    with Server(fitted, *LEARNING) as server:
        before = error_on(server, shifted(500, 1))
        for seed in range(30):
            server.learn(shifted(30, 10 + seed))
        assert server.settle()["learning"]["set_aside"] == 0
        assert error_on(server, shifted(500, 1)) < 0.4 * before


@pytest.mark.optimised
def test_new_inputs_are_learnt_and_the_old_ones_kept(fitted):
    with Server(fitted, *LEARNING) as server:
        before = error_on(server, moved(500, 1)), error_on(server, plots(500, 1))
        server.learn(moved(400, 2))
        server.settle()
        assert error_on(server, moved(500, 1)) < 0.25 * before[0]
        assert error_on(server, plots(500, 1)) < 1.2 * before[1]


GARBAGE = {
    "shuffled": lambda y: np.random.default_rng(0).permutation(y),
    "noise": lambda y: np.random.default_rng(0).uniform(-5, 10, len(y)),
    "constant": np.zeros_like,
    "negated": np.negative,
    "wrong unit": lambda y: 1000 * y,
}


@pytest.mark.optimised
@pytest.mark.parametrize("kind", GARBAGE)
def test_garbage_is_set_aside_and_spoils_nothing_later(fitted, kind):
    garbage = plots(2000, 3)
    with Server(fitted, *LEARNING) as server:
        server.learn({**garbage, "y": GARBAGE[kind](garbage["y"])})
        health = server.settle()
        assert (health["version"], health["learning"]["set_aside"]) == (1, 2000)
        before = error_on(server, plots(500, 1))
        server.learn(plots(1000, 4))
        assert server.settle()["learning"]["set_aside"] == 2000
        assert error_on(server, plots(500, 1)) <= before


@pytest.mark.optimised
def test_classes_drift_and_garbage_too(netling):
    def turned(rows, seed):
        table = species(rows, seed)
        point = (table["a"] + 1j * table["b"]) * np.exp(0.7j)
        return {**table, "a": point.real, "b": point.imag}

    def mistakes(table):
        return np.mean(server.predict(without(table, "kind"), "kind_pred") != table["kind"])

    netling.fit(species(), *QUICK)
    with Server(netling, *LEARNING) as server:
        server.learn({**species(500, 2), "kind": species(500, 3)["kind"]})
        assert server.settle()["version"] == 1
        before = mistakes(turned(1000, 1))
        server.learn(turned(900, 4))
        server.settle()
        assert mistakes(turned(1000, 1)) < 0.5 * before
        refusal = server.send("POST", "/learn", "a,b,kind\n0,0,ash\n1,1,yew\n", CSV)
        assert (refusal.status, refusal.json["row"], refusal.json["field"]) == (400, 2, "kind")


@pytest.mark.optimised
def test_rows_that_teach_nothing_do_not_make_it_more_confident(netling):
    is_ash = np.arange(200) % 2
    a = np.random.default_rng(0).normal(4 * is_ash)
    netling.fit({"a": a, "b": np.sin(99 * a), "kind": np.where(is_ash, "ash", "elm")}, *QUICK)
    with Server(netling, *LEARNING) as server:
        server.learn({"a": [-1, 5], "b": [0, 0], "kind": ["elm", "ash"]})
        assert server.settle()["version"] == 1


def test_a_key_is_stored_once_and_a_restart_carries_on(netling):
    netling.fit(plots(), *TINY_NETWORK)
    lesson = {"rows": rows_of(plots(200, 1))}
    with Server(netling, *LEARNING) as server:
        assert server.ask("POST", "/learn", lesson, Idempotency_Key="k")["stored"] == 200
        other = {"rows": lesson["rows"][:5]}
        assert server.send("POST", "/learn", other, Idempotency_Key="k").status == 422
        bad = {"rows": [*other["rows"], {**lesson["rows"][0], "y": None}]}
        refusal = server.send("POST", "/learn", bad).json
        assert (refusal["row"], refusal["field"]) == (6, "y")
        health, weights = server.settle(), server.ask("GET", "/weights")
        assert health["version"] == 2
        assert "another server" in netling.error("serve", *LEARNING, "--port", 0)

    with (netling.folder / "live" / "journal.jsonl").open("a") as torn:
        torn.write('{"rows":[{"a":0.5,"b"')
    with Server(netling, *LEARNING) as server:
        assert server.ask("POST", "/learn", lesson, Idempotency_Key="k")["repeated"]
        assert (server.settle(), server.ask("GET", "/weights")) == (health, weights)
        assert server.ask("POST", "/restore/1") == {"version": 3}
    assert journal(netling) == lesson["rows"]
    assert (netling.weights("live/current.netling") == netling.weights("model.netling")).all()

    netling.fit(species(), *TINY_NETWORK)
    assert "other columns" in netling.error("serve", *LEARNING, "--port", 0)


def test_a_stored_folder_opens_whole(netling):
    """Never write this folder again: it stands for those that users have."""
    live = shutil.copytree(ROOT / "tests" / "stored" / "learning-1", netling.folder / "live")
    stored = journal(netling)
    with Server(netling, live / "000001-start.netling", "--learn", "live") as server:
        assert server.settle()["learning"] == {"rows": 34, "considered": 34, "set_aside": 1}
        kept = [(x["version"], x["origin"]) for x in server.ask("GET", "/versions")["versions"]]
        assert kept == [(4, "restored"), (3, "restored"), (2, "learnt"), (1, "start")]
        question = {"a": [0.5, -0.5], "b": [0, 1], "soil": ["clay", "sand"]}
        assert server.predict(question) == pytest.approx([1.801106, -0.029268], abs=1e-5)
        assert server.ask("POST", "/learn", {"rows": stored[:30]}, Idempotency_Key="first")[
            "repeated"
        ]
        server.learn(shifted(300, 1))
        assert server.settle()["version"] > 4
    assert journal(netling) == stored + rows_of(shifted(300, 1))


def test_a_model_file_counts_only_when_it_holds_a_new_model(netling):
    def versions(model):
        with Server(netling, model, *LEARNING[1:], "--keep", 1) as server:
            server.ask("POST", "/restore/1")
            netling.write("model.netling", (netling.folder / "model.netling").read_bytes())
            time.sleep(0.3)  # for it to notice both that and the new current.netling
            return [(x["version"], x["origin"]) for x in server.ask("GET", "/versions")["versions"]]

    netling.fit(plots(), *TINY_NETWORK)
    assert versions("model.netling") == [(2, "restored"), (1, "start")]
    netling.fit(plots(), *TINY_NETWORK, "--seed", 7)
    assert versions("model.netling") == [(4, "restored"), (3, "file"), (1, "start")]
    assert versions("model.netling") == [(5, "restored"), (3, "file"), (1, "start")]
    assert versions("live/current.netling") == [(6, "restored"), (3, "file"), (1, "start")]


@pytest.mark.parametrize("rest", [f"{XOR_LINE}\n", ""], ids=["within", "last"])
def test_a_damaged_journal_is_reported_and_left_alone(netling, rest):
    (netling.folder / "live").mkdir()
    path = netling.write("live/journal.jsonl", text := f"{XOR_LINE}\n{XOR_LINE[:20]}\n{rest}")
    serve = ("serve", "--new", "2,2,1", "--learn", "live", "--port", 0)
    assert "line 2" in netling.error(*serve, timeout=60)
    assert path.read_text() == text


@pytest.mark.parametrize(
    ("last", "whole_lines"),
    [(XOR_LINE, 2), (XOR_LINE[:-1], 1), (f"\0\0{XOR_LINE[2:]}\n", 1), ("\n", 1)],
    ids=["no line end", "cut short", "zeros", "blank"],
)
def test_only_an_unfinished_last_line_is_dropped(netling, last, whole_lines):
    (netling.folder / "live").mkdir()
    netling.write("live/journal.jsonl", f"{XOR_LINE}\n{last}")
    with Server(netling, "--new", "2,2,1", "--learn", "live") as server:
        assert server.health()["learning"]["rows"] == 4 * whole_lines
        server.learn(XOR)
    assert journal(netling) == rows_of(XOR) * (whole_lines + 1)


def test_a_write_that_fails_is_taken_back(netling):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    many = {"rows": rows_of(XOR) * 500}
    with Server(netling, "--new", "2,2,1", "--learn", "live", preexec_fn=limit) as server:
        assert server.send("POST", "/learn", many, Idempotency_Key="k").status == 507
        server.ask("POST", "/learn", {"rows": rows_of(XOR)}, Idempotency_Key="k")
    assert journal(netling) == rows_of(XOR)


def test_xor_is_taught_over_xml(netling):
    with Server(netling, "--new", "2,2,1") as server:
        lesson = (ROOT / "examples" / "xor.xml").read_text()
        answers = [server.ask("POST", "/learn", lesson, XML) for _ in range(2)]
        assert_valid(server, netling, lesson, answers[-1])
        last = ElementTree.fromstring(answers[-1])
        assert (last.get("version"), last.get("adopted")) == ("3", "true")
        served = ElementTree.fromstring(server.ask("GET", "/weights", Accept=XML))
        assert last.findtext("weights/network") == served.findtext("network")
        assert server.predict(without(XOR, "y1"), "y1_pred") == pytest.approx(XOR["y1"], abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_xor_is_learnt_from_bare_rows_one_at_a_time(netling, seed):
    with Server(netling, "--new", "2,2,1", "--seed", seed) as server:
        for row in rows_of(XOR):
            server.ask("POST", "/learn", {"rows": [row]})
            server.settle()
        assert server.predict(without(XOR, "y1"), "y1_pred") == pytest.approx(XOR["y1"], abs=0.15)


def test_carried_weights_take_a_textbook_step_and_change_nothing(netling):
    weights, velocity = np.array([0.1, 0.2, -0.3]), 0
    for *cells, target in zip(*XOR.values(), strict=True):
        inputs = np.array([1, *cells])
        velocity = 0.5 * velocity - 0.25 * (weights @ inputs - target) * inputs
        weights = weights + velocity
    with Server(netling, "--new", "2,1") as server:
        answer = server.learn(XOR, weights=[[0.1, 0.2, -0.3]], rate=0.25, momentum=0.5)
        assert answer["weights"][0] == pytest.approx(weights, abs=1e-6)
        for name, value in [("rate", 1e9), ("rate", "high"), ("momentum", 2), ("epochs", 0.5)]:
            refusal = server.send(
                "POST", "/learn", {"rows": rows_of(XOR), "epochs": 9, name: value}
            )
            assert (refusal.status, refusal.json["field"]) == (400, name)
        health = server.health()
        assert (health["version"], health["learning"]["rows"]) == (1, 0)


def test_a_lesson_that_harms_a_fitted_model_is_answered_but_not_served(fitted):
    with Server(fitted, *LEARNING) as server:
        answer = server.learn({**plots(20, 1), "y": np.zeros(20)}, rate=0.003)
        assert (answer["version"], answer["adopted"]) == (1, False)
        assert answer["weights"] != server.ask("GET", "/weights")["weights"]


def test_a_lesson_that_takes_too_long_is_refused(netling):
    with Server(netling, "--new", "2,2,1", "--timeout", 0.3) as server:
        refusal = server.send("POST", "/learn", {"rows": rows_of(XOR) * 99, "epochs": 10**9})
        assert (refusal.status, refusal.json["field"]) == (400, "epochs")


@pytest.mark.threads
def test_no_answer_mixes_two_versions(netling):
    """Versions come from all sides at once. Each answer must be that of the version it names."""
    netling.fit(plots(), *TINY_NETWORK)
    question = {"rows": rows_of(without(plots(70, 1), "y"))}
    done = threading.Event()

    def ask(count):
        answers = []
        while not done.is_set():
            answers.append(server.ask("POST", "/predict", {"rows": question["rows"][:count]}))
        return answers

    with Server(netling, *LEARNING, "--threads", 2, "--keep", 999) as server:
        first = np.array(server.ask("GET", "/weights")["weights"])
        with ThreadPoolExecutor(3) as pool:
            asking = [pool.submit(ask, count) for count in (1, 20, 70)]
            try:
                for turn in range(1, 21):
                    server.learn(plots(50, turn))
                    server.ask("PUT", "/weights", {"weights": (first + turn / 50).tolist()})
                    server.learn(plots(50, 100 + turn), rate=0.001)
                    server.ask("POST", "/restore/1")
                server.learn(plots(50, 99))
                server.settle()
            finally:
                done.set()
        versions = server.ask("GET", "/versions")["versions"]
        assert {"learnt", "taught", "weights", "restored"} <= {x["origin"] for x in versions}
        answers = [answer for x in asking for answer in x.result()]
        expected = {}
        for version in {x["version"] for x in answers}:
            server.ask("POST", f"/restore/{version}")
            expected[version] = server.ask("POST", "/predict", question)["rows"]
    assert len(expected) > 10
    assert all(x["rows"] == expected[x["version"]][: len(x["rows"])] for x in answers)


@pytest.mark.optimised
def test_a_hundred_kills_lose_and_double_nothing(netling):
    """Each client sends its message again, under the same key, until it is acknowledged."""
    netling.fit(plots(), *TINY_NETWORK)
    chance, serials = random.Random(0), itertools.count()
    acknowledged, unanswered, versions = [], {}, [0]

    def teach(client):
        while True:
            serial = unanswered.setdefault(client, next(serials))
            rows = rows_of(shifted(1 + serial % 7, serial))
            server.ask("POST", "/learn", {"rows": rows}, Idempotency_Key=str(serial))
            acknowledged.extend(row["a"] for row in rows)
            del unanswered[client]

    def ask(_):
        while True:
            versions.append(
                server.ask("POST", "/predict", "a,b,soil\n0,0,clay", CSV, Accept=JSON)["version"]
            )

    def put(_):
        while True:
            versions.append(server.ask("POST", "/restore/1")["version"])
            time.sleep(0.03)

    def until_killed(flow, client):
        with contextlib.suppress(ConnectionError, http.client.HTTPException):
            flow(client)

    for _ in range(100):
        server = Server(netling, *LEARNING, "--keep", 3)
        with ThreadPoolExecutor(4) as pool:
            try:
                assert server.health()["version"] >= max(versions)
                flows = [
                    pool.submit(until_killed, *x)
                    for x in zip([teach, teach, ask, put], range(4), strict=True)
                ]
                time.sleep(chance.uniform(0, 0.06))
            finally:
                server.kill()
        assert [x.result() for x in flows] == [None] * 4

    with Server(netling, *LEARNING) as server:
        assert server.health()["learning"]["rows"] == len(journal(netling))
    stored = Counter(row["a"] for row in journal(netling))
    assert len(acknowledged) > 300
    assert set(acknowledged) <= set(stored)
    assert set(stored.values()) == {1}
    assert len(stored) - len(acknowledged) <= 2 * 7
    for path in (netling.folder / "live").glob("[!.]*.netling"):
        netling("show", path)
