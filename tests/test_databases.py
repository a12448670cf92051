"""Reading from real PostgreSQL and MariaDB servers."""

import os

import pytest
from samples import TINY_NETWORK, plots
from servers import PASSWORD, free_port

SECRET = PASSWORD[-3:]


@pytest.fixture(scope="module")
def lab(server):
    table = {name: values.tolist() for name, values in plots(rows=50).items()}
    server.load("plots", [list(table), *zip(*table.values(), strict=True)])
    server.run("""
        DROP TABLE IF EXISTS kinds;
        CREATE TABLE kinds (year integer PRIMARY KEY, big bigint, exact decimal(9, 3),
            single float4, seen date, moment timestamp NULL, clock time, wet boolean, site text);
        INSERT INTO kinds VALUES
            (1990, 123456789012, 1.234, 0.1, '2020-03-04', '2020-03-04 05:06:07', '05:06', true,
                'Łódź, "old"'),
            (1995, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);""")
    return server


@pytest.mark.parametrize("how", [("--sheet", "kinds"), ("--sql", "SELECT * FROM kinds;")])
def test_every_type_arrives_whole(netling, lab, how):
    moments = ["2020-03-04", "2020-03-04 05:06:07", "05:06:00"]
    assert netling.json("inspect", lab.address(), *how)["first_rows"] == [
        [1990, 123456789012, 1.234, 0.1, *moments, 1, 'Łódź, "old"'],
        [1995, *[None] * 8],
    ]


def test_a_query_computes_and_keeps_its_order(netling, lab):
    sql = "SELECT soil, count(*) AS n, avg(y) AS y FROM plots GROUP BY soil ORDER BY soil DESC"
    table = plots(rows=50)
    ys = {soil: table["y"][table["soil"] == soil] for soil in ["sand", "clay"]}
    assert netling.json("inspect", lab.address(), "--sql", sql)["first_rows"] == [
        [soil, len(y), pytest.approx(y.mean(), rel=1e-13)] for soil, y in ys.items()
    ]


def test_the_tables_are_listed_when_none_is_chosen(netling, lab):
    message = netling.error("inspect", lab.address())
    assert all(word in message for word in ["--sheet", "--sql", "plots", "kinds"])


@pytest.mark.parametrize(
    ("sql", "status"),
    [
        ("DELETE FROM plots", 2),
        ("SELECT 1; DELETE FROM plots", 2),
        ("WITH gone AS (DELETE FROM plots RETURNING *) SELECT * FROM gone", 1),
        ("SELECT * FROM plots FOR UPDATE", 1),
    ],
)
def test_a_query_changes_nothing(netling, lab, sql, status):
    netling.error("inspect", lab.address(), "--sql", sql, status=status)
    assert lab.run("SELECT count(*) FROM plots") == "50"


def test_a_query_that_fails_halfway_is_no_short_table(netling, lab):
    sql = "SELECT a, (SELECT y FROM plots q WHERE p.a > 0.9) AS y FROM plots p"
    message = netling.error("inspect", lab.address(), "--sql", sql)
    assert "more than one row" in message or "before the last row" in message


def test_the_password_reaches_no_model_report_or_message(netling, lab):
    source = (lab.address(), "--sql", "SELECT * FROM plots")
    talkative = {**os.environ, "CPL_DEBUG": "ON"}
    model = netling.json("fit", *source, *TINY_NETWORK)["model"]
    results = [
        netling(*command, *form, env=talkative)
        for form in [(), ("--json",)]
        for command in [
            ("inspect", *source),
            ("fit", *source, *TINY_NETWORK),
            ("show", model),
            ("score", model, *source),
            ("predict", model, *source, "-o", "out.gpkg"),
        ]
    ]
    assert not any(SECRET in result.stdout + result.stderr for result in results)
    for name in netling.files():
        assert SECRET not in name
        assert b"w0rd" not in (netling.folder / name).read_bytes()


def test_a_mistake_is_explained_without_the_password(netling, lab):
    address = lab.address()
    for words, status, advice in [
        (("inspect", lab.address(PASSWORD + "x")), 1, "password was refused"),
        (("inspect", lab.address(database="nothing")), 1, "cannot connect"),
        (("inspect", address.replace(str(lab.port), str(free_port()))), 1, "no server answers"),
        (("inspect", address, "--sql", "SELECT nothing FROM plots"), 1, "nothing"),
        (("inspect", address, "--sheet", "nothing"), 1, "plots"),
        (("inspect", address, "--sheet", "plots", "--target", "nothing"), 1, "nothing"),
        (("inspect", "x" + address), 1, "postgresql://"),
        (("predict", address, "model.netling"), 1, "file is needed"),
        (("inspect", address, address), 2, ""),
        ((address,), 2, ""),
        (("fit", address, "--sheet", "plots", "-o", address), 1, ""),
    ]:
        message = netling.error(*words, status=status)
        assert advice in message
        assert SECRET not in message


def test_the_password_may_come_from_the_environment(netling, lab):
    address = f"{lab.scheme}://reader@127.0.0.1:{lab.port}/lab"
    environment = {**os.environ, "PGPASSWORD": PASSWORD, "MYSQL_PWD": PASSWORD}
    assert netling.json("inspect", address, "--sheet", "plots", env=environment)["rows"] == 50
