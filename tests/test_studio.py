"""The workbench's server: its token, its folder, and the files that it must not replace."""

import json
import os
import signal
import socket
import time
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import pytest
from conftest import Netling
from samples import TINY_NETWORK, plots

ENDLESS = {"hidden": "32,32", "solver": "adam", "epochs": "1000000000", "control": "0"}


class Studio:
    def __init__(self, netling, *arguments, **settings):
        self.netling, self.folder = netling, netling.folder
        self.process = netling.start("studio", "--port", 0, *arguments, **settings)
        address = urlsplit(self.process.stdout.readline().decode().strip())
        self.port, self.token = address.port, address.fragment.removeprefix("token=")

    def ask(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, body, {"Authorization": f"Bearer {self.token}", **headers})
        response = connection.getresponse()
        content = response.read()
        connection.close()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(content) if is_json else content

    def order(self, command, *operands, **more):
        return self.ask("POST", "/runs", {"command": command, "operands": operands, **more})

    def until(self, run, is_ready):
        while not is_ready(run):
            time.sleep(0.02)
            run = self.ask("GET", f"/runs/{run['id']}")[1]
        return run

    def finish(self, *arguments, **more):
        status, run = self.order(*arguments, **more)
        assert status == 200, run
        return self.until(run, lambda run: not run["running"])

    def close(self):
        self.process.send_signal(signal.SIGTERM)
        errors = self.process.communicate()[1]
        assert self.process.returncode == 0, errors


@pytest.fixture
def studio(tmp_path):
    """In a folder with a table, a secret beside that folder, and links that lead to it."""
    folder = tmp_path / "work"
    (folder / "deep").mkdir(parents=True)
    netling = Netling(folder)
    for name in ["t.csv", "deep/u.csv", ".hidden.csv", "../secret.csv"]:
        netling.write(name, plots(60))
    (folder / "link.csv").symlink_to("../secret.csv")
    (folder / "dangling.csv").symlink_to("../new.csv")
    (folder / "up").symlink_to("..")
    started = Studio(netling, "--no-browser")
    yield started
    if started.process.returncode is None:
        started.close()


def test_all_but_the_page_needs_the_token(studio):
    assert studio.ask("GET", "/", Authorization="")[0] == 200
    routes = "GET /session,GET /files,GET /files/t.csv,PUT /files/n.csv,PUT /memory,POST /runs"
    for route in f"{routes},GET /runs/1,DELETE /runs/1,POST /labels,POST /pages/report".split(","):
        assert studio.ask(*route.split(), Authorization="Bearer wrong")[0] == 401
    assert studio.ask("POST", "/ticket", "")[0] == 401
    assert studio.ask("GET", "/files", Origin="null")[0] == 403


def test_the_browser_gets_a_ticket_that_works_once(netling):
    opener = netling.write("xdg-open", '#!/bin/sh\necho "$1" >address\n')
    opener.chmod(0o755)
    os.mkfifo(netling.folder / "address")
    studio = Studio(netling, env={**os.environ, "PATH": str(netling.folder), "DISPLAY": ":0"})
    ticket = (netling.folder / "address").read_text().strip().split("#ticket=")[1]
    answers = [studio.ask("POST", "/ticket", ticket, Authorization="") for _ in range(2)]
    studio.close()
    assert (answers[0], answers[1][0]) == ((200, {"token": studio.token}), 401)


def test_forms_get_the_options_of_their_own_commands(studio):
    options = studio.ask("GET", "/session")[1]["options"]
    assert "invert" in options["method"]["value"]  # of suggest, and not that of grid
    assert ("shape" in options, "port" in options) == (True, False)


def test_only_the_folder_is_listed(studio):
    assert {file["path"] for file in studio.ask("GET", "/files")[1]["files"]} == {
        "t.csv",
        "deep/u.csv",
    }
    assert "holds ../secret.csv" in studio.netling.error("studio", "../secret.csv", status=2)


def test_paths_that_leave_the_folder_are_refused_everywhere(studio):
    secret = studio.folder.parent / "secret.csv"
    before = secret.read_bytes()
    leaving = ["../secret.csv", str(secret), "deep/../../secret.csv", "link.csv", "up/secret.csv"]
    for path in [*leaving, "dangling.csv", "up/new.csv", ".hidden.csv"]:
        address = f"/files/{quote(path, safe='')}"
        for name, scenarios in {
            "base": {"base": path},
            "layer": {"rasters": [f"a={path}"]},
            "draw": {"scenarios": {"s": {"a": {"resample": path}}}},
        }.items():
            studio.netling.write(f"{name}.json", json.dumps(scenarios))
        answers = [
            studio.ask("GET", address),
            studio.ask("PUT", f"{address}?replace=yes", "x"),
            studio.order("inspect", path),
            studio.order("fit", "t.csv", output=path, replace=True),
            studio.order("map", "t.csv", f"a={path}", output="m.tif"),
            *(
                studio.order("fit", "t.csv", output="m.netling", options={name: path}, replace=True)
                for name in ["control", "held-out", "history", "rasters", "resume"]
            ),
            studio.order("report", "t.csv", options={"map": path}),
            *(
                studio.order("simulate", "t.csv", f"{name}.json")
                for name in ["base", "layer", "draw"]
            ),
            studio.ask("POST", "/labels", {"queries": "t.csv", "data": path}),
            studio.ask("POST", "/labels", {"queries": path, "data": "t.csv"}),
        ]
        assert [status for status, _ in answers] == [403] * len(answers), path
    assert secret.read_bytes() == before
    assert {path.name for path in secret.parent.iterdir()} == {"work", "secret.csv"}


def test_a_raster_cannot_point_out_of_the_folder(studio):
    band = "<SimpleSource><SourceFilename>../secret.tif</SourceFilename></SimpleSource>"
    studio.netling.write(
        "a.tif", f"\n<VRTDataset><VRTRasterBand>{band}</VRTRasterBand></VRTDataset>"
    )
    status, answer = studio.order("fit", "t.csv", output="m.netling", options={"rasters": "a.tif"})
    assert (status, "points to other files" in answer["error"]) == (403, True)


def test_nothing_but_its_own_commands_can_be_run(studio):
    answers = [
        studio.order("studio"),
        studio.order("study", "t.csv", options={"oracle": "touch ran"}),
        studio.order("inspect", "t.csv", options={"sql": "SELECT 1"}),
        studio.order("inspect", "t.csv", options={"hidden": "3"}),
        studio.order("fit", "t.csv"),
        studio.order("fit", "t.csv", output="m.netling", options={"rasters": "t.csv,link.csv"}),
        studio.ask("POST", "/runs", "[[1"),
    ]
    assert [status for status, _ in answers] == [400] * len(answers)


@pytest.mark.parametrize("name", ["-", "--help", "a:b.csv", "<b>é %20+?#.csv"])
def test_any_name_is_just_a_file(studio, name):
    address = f"/files/{quote(name, safe='')}"
    assert studio.ask("PUT", address, "a,b\n1,2\n3,5\n")[0] == 200
    assert studio.ask("GET", address) == (200, (studio.folder / name).read_bytes())
    assert studio.finish("inspect", name)["report"]["rows"] == 2


def test_nothing_is_replaced_unasked(studio):
    studio.netling.write("m.netling", "kept")
    studio.netling.write("p.partial.netling", "kept")
    assert studio.ask("PUT", "/files/m.netling", "new")[0] == 409
    assert studio.ask("PUT", "/files/m.netling", "")[0] == 409
    assert studio.order("fit", "t.csv", output="m.netling")[0] == 409
    assert studio.order("fit", "t.csv", output="p.netling")[0] == 409
    studio.netling.write("p.model.partial.netling", "kept")
    assert studio.order("fit", "t.csv", output="p.model")[0] == 409
    assert (
        studio.order("fit", "t.csv", output="n.netling", options={"held-out": "deep/u.csv"})[0]
        == 409
    )
    assert (studio.folder / "m.netling").read_text() == "kept"
    run = studio.finish("fit", "t.csv", output="m.netling", options={"hidden": "2"}, replace=True)
    assert run["report"]["control"] == studio.netling.json("show", "m.netling")["control"]


def test_an_upload_that_breaks_off_leaves_nothing(studio):
    before = studio.netling.files()
    with socket.create_connection(("127.0.0.1", studio.port)) as client:
        head = f"Host: 127.0.0.1\r\nAuthorization: Bearer {studio.token}\r\nContent-Length: 99"
        client.sendall(f"PUT /files/t.csv?replace=yes HTTP/1.1\r\n{head}\r\n\r\na,b".encode())
        while studio.netling.files() == before:
            time.sleep(0.01)
    studio.close()
    assert studio.netling.files() == before
    assert studio.netling.json("inspect", "t.csv")["rows"] == 60


@pytest.mark.threads
def test_ending_the_workbench_saves_a_fit_that_outlasted_many_others(studio):
    run = studio.order("fit", "t.csv", output="m.netling", options=ENDLESS, task="fit")[1]
    studio.until(run, lambda run: '"train":0' in run["events"])
    for _ in range(40):
        assert studio.finish("inspect", "t.csv")["status"] == 0
    assert [own["id"] for own in studio.ask("GET", "/session")[1]["runs"]] == [run["id"]]
    studio.close()
    assert studio.netling.json("show", "m.partial.netling")["stopped"] == "interrupted"


def test_a_failure_comes_as_the_librarys_message(studio):
    studio.netling.write("bad.csv", "a,b\n1,2\n3,4\n5,6\n7,8,9\n")
    run = studio.finish("inspect", "bad.csv")
    event = json.loads(run["events"].splitlines()[-1])
    assert (run["status"], run["report"], event["row"]) == (1, None, 5)
    assert studio.netling.error("inspect", "bad.csv") == f"netling: {event['error']}\n"


def test_scenarios_may_start_with_a_byte_order_mark(studio):
    studio.netling.fit(plots(60), *TINY_NETWORK)
    scenarios = {"scenarios": {"now": {}}}
    studio.netling.write("s.json", "\ufeff" + json.dumps({"base": "t.csv", **scenarios}))
    run = studio.finish("simulate", "model.netling", "s.json")
    assert run["status"] == 0, run["events"]
    studio.netling.write("s.json", "\ufeff" + json.dumps({"base": "link.csv", **scenarios}))
    assert studio.order("simulate", "model.netling", "s.json")[0] == 403


def test_an_answer_must_say_which_case_it_is_for(studio):
    data = studio.netling.write("d.csv", before := "a,kind\n1,ash\n3,elm\n")
    studio.netling.write("q.csv", "a,kind\n5,\n7,\n")
    answer = {"queries": "q.csv", "data": "d.csv", "answer": "labelled", "labels": ["elm"]}
    for index in [{}, {"index": "1"}]:
        assert studio.ask("POST", "/labels", {**answer, **index})[0] == 400
    assert studio.ask("POST", "/labels", {**answer, "index": 1})[0] == 200
    assert data.read_text() == before + "7,elm\n"
