"""netling label: every answer reaches the right file at once, and no other byte changes."""

import csv
import gzip
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
import samples

LABEL = ("label", "next.csv", "--into", "data.csv")
DATA = "a,b,kind\n1,2.5,ash\n3,4.5,elm\n"
QUERIES = (
    "a,b,kind,kind_pred,why,nearest_row\n5,6.5,,ash,unsure,2\n7,8.5,,elm,odd,1\n9,0.5,,ash,far,1\n"
)


@pytest.fixture
def asked(netling):
    netling.write("data.csv", DATA)
    netling.write("next.csv", QUERIES)
    return netling


def content(netling, name="data.csv"):
    return (netling.folder / name).read_bytes().decode()


def test_each_kind_of_answer_is_recorded_and_not_asked_again(asked):
    result = asked(*LABEL, input="ELM\nskip\nnot a real case\n")
    assert content(asked) == DATA + "5,6.5,elm\n"
    assert content(asked, "data-passed.csv") == "a,b,passed_as\n7,8.5,skip\n9,0.5,not a real case\n"
    assert content(asked, "next.csv") == QUERIES
    shown = " ".join(result.stderr.split())
    assert "Case 1 of 3: unsure this case row 2 a 5 3 b 6.5 4.5 Row 2, the nearest" in shown
    assert "Row 2, the nearest real one, is labelled elm" in shown
    report = asked.json(*LABEL, input="ash\n")
    assert [report[name] for name in ("added", "labelled", "skipped", "not_real", "open")] == [
        0,
        1,
        1,
        1,
        0,
    ]


def test_a_stopped_run_carries_on(asked):
    assert asked.json(*LABEL, input="ash\nquit\nelm\n")["open"] == 2
    assert "Case 1" not in asked(*LABEL, input="elm\n").stderr
    assert content(asked) == DATA + "5,6.5,ash\n7,8.5,elm\n"


def test_undo_leaves_no_trace_and_spares_earlier_rows(asked):
    asked(*LABEL, input="ash\n/s\nundo\n/u\nundo\n")
    assert content(asked) == DATA
    assert asked.files() == {"data.csv", "next.csv"}


def test_a_new_class_is_confirmed_and_the_next_fit_has_it(asked):
    asked(*LABEL, input="okk\nn\noak\ny\nNA\ny\n")
    assert content(asked) == DATA + "5,6.5,oak\n"
    report = asked.json("fit", "data.csv", "--hidden", 0)
    assert report["train"]["classes"] == ["ash", "elm", "oak"]


def test_a_class_may_be_named_as_a_command_is(asked):
    asked.write("data.csv", DATA.replace("ash", "skip"))
    asked(*LABEL, input="skip\n/skip\n")
    assert content(asked).endswith("5,6.5,skip\n")
    assert content(asked, "data-passed.csv").endswith("7,8.5,skip\n")


def test_a_label_that_is_no_number_is_asked_for_again(netling):
    netling.write("data.csv", "a,y,z\n1,2.5,1\n2,3.5,2\n")
    netling.write("next.csv", "a,y,z,y_pred,z_pred\n7,,,1,1\n")
    result = netling(*LABEL, input="high\n1\n1,234\n1\n4,5\n-2\n")
    assert '"high" is not a number' in result.stderr
    assert "decimals or thousands" in result.stderr
    assert content(netling).endswith("2,3.5,2\n7,4.5,-2\n")


@pytest.mark.parametrize(
    ("before", "added", "after", "options"),
    [
        ("a;name;y\r\n1,5;x;2,5\r\n2,5;w;3,5", '\r\n0,25;"é; b";4,75', "\r\n", ()),
        (
            "\ufeffy\tname\ta\tnote\n2.5\tx\t1.5\tok\n3\tw\t2\tok",
            "\n4.75\té; b\t0.25\t",
            "",
            ("--target", "y"),
        ),
        ("a name note y\n1.5  x ok 2.5\n2.5  w no 3.5", '\n0.25 "é; b" NA 4.75', "\n", ()),
        ("Plots\n\na,name,y\nm,,kg\n1.5,x,2.5\n2.5,w,3.5", "\n0.25,é; b,4.75", "\n\n# end\n", ()),
        ('a,name,y\r1.5,x,2.5\r2.5,"two\rlines",3.5', "\r0.25,é; b,4.75", "\r\x1a", ()),
        ("name,a,y\nx,1.5,2\nw,2.5,3\nv,1,4\nu,2,1", "\né; b,0.25,4.75", "\nTotal,7,10\n", ()),
        ("a,name,y\n1.5,ü,2.5\n2.5,w,3.5", "\n0.25,é; b,4.75", "\n", ("--encoding", "cp1252")),
    ],
    ids=["semicolons", "tabs", "spaces", "title", "returns", "total", "code page"],
)
def test_a_row_is_added_in_the_tables_own_dialect(netling, before, added, after, options):
    encoding = options[1] if "--encoding" in options else "utf-8"
    data = netling.write("data.csv", (before + after).encode(encoding))
    netling.write("next.csv", "name,a,y\né; b,0.25,\nz,9.5,\n")
    netling(*LABEL, *options, input="4.75\nundo\n")
    assert data.read_bytes().decode(encoding) == before + after
    assert netling.json(*LABEL, *options, input="4.75\n")["labelled"] == 1
    assert data.read_bytes().decode(encoding) == before + added + after


def test_dates_ids_and_formulas_are_spelled_as_the_table_needs(netling):
    netling.write("data.csv", "id,day,note,y\n001,25/03/2020,x,1.5\n002,26/03/2020,w,2.5\n")
    netling.write("next.csv", "id,day,note,y\n007,2021-04-05,=1+1,\n")
    assert netling.json(*LABEL, input="3\n")["open"] == 0
    assert content(netling).endswith("\n007,05/04/2021,'=1+1,3\n")


def test_a_time_of_day_keeps_its_points(netling):
    netling.write("data.csv", "time;y\n18.00.00;1,5\n19.30.00;2,5\n")
    netling.write("next.csv", "time,y\n06:15:00,\n")
    assert netling.json(*LABEL, input="3\n")["open"] == 0
    assert content(netling).endswith("\n06.15.00;3\n")


@pytest.mark.parametrize(("predicted", "label"), [("7", "3"), ("6.8", "77")])
def test_a_slip_is_caught_where_numbers_are_classes(netling, predicted, label):
    netling.write("data.csv", "a,digit\n1,3\n2,7\n3,5\n")
    netling.write("next.csv", f"a,digit,digit_pred\n4,,{predicted}\n")
    netling(*LABEL, input="77\nn\n3\n")
    assert content(netling).endswith(f"3,5\n4,{label}\n")


def test_a_link_and_permissions_are_kept(asked):
    real = (asked.folder / "data.csv").rename(asked.folder / "real.csv")
    real.chmod(0o640)
    (asked.folder / "data.csv").symlink_to("real.csv")
    asked(*LABEL, input="ash\n")
    assert real.read_text() == DATA + "5,6.5,ash\n"
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("name", ["plots.xlsx", "plots.csv.gz", "plots.txt"])
def test_other_formats_get_a_csv_beside_them_which_suggest_heeds(fitted, name):
    text = content(fitted, "train.csv")
    if name.endswith("xlsx"):
        fitted("predict", "model.netling", "train.csv", "--bare", "-o", name)
    else:
        fitted.write(name, gzip.compress(text.encode()) if "gz" in name else text.encode("utf-16"))
    options = ("--encoding", "utf-16") if name.endswith("txt") else ()
    before = (fitted.folder / name).read_bytes()
    suggest = (
        "suggest",
        "model.netling",
        name,
        "-n",
        3,
        "--method",
        "uniform",
        "--sort",
        "random",
        *options,
    )
    fitted(*suggest, "-o", "next.csv")
    first = fitted.rows(*suggest)
    report = fitted.json("label", "next.csv", "--into", name, *options, input="1.5\n/n\n2.5\n")
    assert (report["labels_file"], report["in_place"], report["open"]) == (
        "plots-labels.csv",
        False,
        0,
    )
    assert (fitted.folder / name).read_bytes() == before
    kept = list(csv.DictReader(content(fitted, "plots-labels.csv").splitlines()))
    assert [(float(row["a"]), row["y"]) for row in kept] == [
        (float(first[0]["a"]), "1.5"),
        (float(first[2]["a"]), "2.5"),
    ]
    assert not {row["a"] for row in first} & {row["a"] for row in fitted.rows(*suggest)}


def test_answers_filled_in_with_a_spreadsheet_are_taken_once(asked):
    asked.write(
        "next.csv",
        "a;b;kind;kind_pred\r\n5;6,5;Elm;ash\r\n7;8,5;Skip;ash\r\n9;0,5;;ash\r\n5;6,5;elm;ash\r\n",
    )
    for added in (2, 0):
        report = asked.json(*LABEL)
        assert (report["added"], report["open"]) == (added, 1)
        assert content(asked) == DATA + "5,6.5,elm\n"
    asked.write("next.csv", "a,b,kind\n5,6.5,ash\n")
    assert 'already has it as "elm"' in asked(*LABEL).stderr


def test_a_case_may_be_passed_over_among_filled_in_numbers(netling):
    netling.write("data.csv", "a,y\n1,2.5\n2,3.5\n")
    netling.write("next.csv", "a,y\n3,4.5\n4,Skip\n5,6.5\n6,not a real case\n7,8\n")
    netling(*LABEL)
    assert content(netling).endswith("2,3.5\n3,4.5\n5,6.5\n7,8\n")
    assert content(netling, "data-passed.csv") == "a,passed_as\n4,skip\n6,not a real case\n"


def test_no_filled_in_label_is_dropped_in_silence(netling):
    netling.write("data.csv", "a,y,z\n1,2.5,1\n2,3.5,2\n")
    cases = ["7,skip,", "7,4.5,3", "7,4.50,8", "2,3.5,9"]
    netling.write("next.csv", "a,y,z\n" + "\n".join(cases))
    notes = " ".join(netling(*LABEL, "--target", "y,z").stderr.split())
    assert content(netling).endswith("2,3.5,2\n7,4.5,3\n")
    assert netling.files() == {"data.csv", "next.csv"}
    assert 'Case 3 is filled in as "8", but case 2 has the same cells and "3"' in notes
    assert 'Case 4 is filled in as "9", but line 3 of data.csv already has it as "2"' in notes
    assert notes.count("that stays") == 2


def test_one_bad_cell_keeps_all_filled_in_answers_out(netling):
    netling.write("data.csv", "a,y\n1,2.5\n2,3.5\n")
    netling.write("next.csv", "a,y\n3,4.5\n4,about 5\n")
    assert 'next.csv, line 3, column "y": "about 5" is not a number' in netling.error(*LABEL)
    assert content(netling) == "a,y\n1,2.5\n2,3.5\n"


def test_pictures_stand_side_by_side(netling):
    netling.write("data.csv", "id,p,q,r,s,kind\n10,0,4,4,0,ash\n25,4,4,0,0,elm\n")
    netling.write("next.csv", "p,q,r,s,kind,nearest_row\n4,0,2,1,,2\n")
    lines = [
        " ".join(line.split("│")[1::2])
        for line in netling(*LABEL, "--shape", "2x2").stderr.splitlines()
        if "│" in line
    ]
    assert lines == ["██   ████", "▒▒░░     "]
    assert "needs 9 columns" in netling.error(*LABEL, "--shape", "3x3", status=2)
    assert "as in 8x8" in netling.error(*LABEL, "--shape", "8", status=2)


def test_wrong_files_are_refused(asked):
    assert "--into DATA" in asked.error("label", "next.csv", status=2)
    assert "two files" in asked.error("label", "./data.csv", "--into", "data.csv", status=2)
    asked.write("next.csv", "p,q\n1,2\n")
    assert "no column in common" in asked.error(*LABEL)


def test_a_full_disk_leaves_the_data_whole(asked):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(DATA) + 4,) * 2)

    assert "cannot write data.csv" in asked.error(*LABEL, input="ash\n", preexec_fn=limit)
    assert content(asked) == DATA
    assert asked.files() == {"data.csv", "next.csv"}


def test_ctrl_c_at_a_question_keeps_the_answers(asked):
    with asked.start(*LABEL, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"ash\n")
        while b"Case 2" not in process.stderr.readline():
            assert process.poll() is None
        time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert content(asked) == DATA + "5,6.5,ash\n"


def test_two_people_labelling_at_once_lose_nothing(netling):
    netling.write("data.csv", "a,y\n-1,0.5\n-2,1.5\n")
    answers = netling.write("answers.txt", "7\n" * 15)
    for start in (0, 100):
        netling.write(f"{start}.csv", {"a": range(start, start + 15), "y": [None] * 15})
    with answers.open() as first, answers.open() as second:
        runs = [
            netling.start("label", name, "--into", "data.csv", stdin=file)
            for name, file in [("0.csv", first), ("100.csv", second)]
        ]
        for run in runs:
            run.communicate()
    assert sorted(content(netling).splitlines()[3:]) == sorted(
        f"{a},7" for a in [*range(15), *range(100, 115)]
    )


def test_a_kill_at_any_moment_loses_no_confirmed_answer(netling):
    """Case k gets the label k, so the file must always be the old one and some first cases."""
    old = netling.write("data.csv", samples.plots(2000)).read_text()
    cases = 400
    netling.write(
        "next.csv",
        {"a": range(1, cases + 1), "b": [0] * cases, "soil": ["clay"] * cases, "y": [None] * cases},
    )
    random, done = np.random.default_rng(0), 0
    for _ in range(25):
        with netling.start(*LABEL, stdin=subprocess.PIPE, bufsize=0) as process:
            process.stdin.write("".join(f"{k}\n" for k in range(done + 1, done + 15)).encode())
            while b"Saved" not in process.stderr.readline():
                assert process.poll() is None
            time.sleep(random.uniform(0, 0.02))
            process.kill()
            confirmed = done + 1 + process.stderr.read().count(b"Saved")
        done = content(netling).count("\n") - old.count("\n")
        assert done in (confirmed, confirmed + 1)
        assert content(netling) == old + "".join(f"{k},0,clay,{k}\n" for k in range(1, done + 1))
