"""Files are safe: inputs are never replaced, outputs are whole, and damage is noticed."""

import ctypes
import re
import resource
import signal
import subprocess
import zlib
from pathlib import Path

import pytest
from samples import ENDLESS, QUICK, SMALL_NETWORK, plots


def contents(netling):
    return {name: (netling.folder / name).read_bytes() for name in netling.files()}


def test_a_cut_model_is_refused(fitted):
    whole = (fitted.folder / "model.netling").read_bytes()
    for size in [0, 3, 8, 9, 100, len(whole) // 2, len(whole) - 4, len(whole) - 1]:
        fitted.write("cut.netling", whole[:size])
        assert "cut.netling" in fitted.error("predict", "cut.netling", "train.csv")


def test_one_changed_bit_anywhere_in_a_model_is_refused(netling):
    netling.fit(plots(), *SMALL_NETWORK)
    whole = (netling.folder / "model.netling").read_bytes()
    for place in [*range(10), *range(10, len(whole), len(whole) // 60), len(whole) - 1]:
        damaged = bytearray(whole)
        damaged[place] ^= 1
        netling.write("damaged.netling", bytes(damaged))
        assert "damaged.netling" in netling.error("show", "damaged.netling")


def test_a_model_with_bytes_added_is_refused(fitted):
    fitted.write("long.netling", (fitted.folder / "model.netling").read_bytes() + bytes(4))
    assert "long.netling" in fitted.error("show", "long.netling")


def test_a_rank_without_its_knots_is_refused_despite_a_right_checksum(fitted):
    whole = (fitted.folder / "model.netling").read_bytes()
    start = whole.index(b'"crc32":"') + len(b'"crc32":"')
    for name, status in [(b'"feature', 0), (b'"nothing', 1)]:
        rest = re.sub(rb'"feature(?=\W?\d)', name, whole[start + 8 :])
        fitted.write("m", whole[:start] + b"%08x" % zlib.crc32(rest) + rest)
        fitted("predict", "m", "train.csv", status=status)


def test_a_table_in_place_of_the_model_is_recognised(fitted):
    assert "not a Netling model" in fitted.error("predict", "train.csv", "model.netling")


def test_a_model_travels_through_pipes(fitted):
    table = (fitted.folder / "train.csv").read_bytes()
    model = fitted("fit", "-", "-o", "-", *QUICK, input=table, encoding=None).stdout
    piped = fitted("predict", "-", "train.csv", input=model, encoding=None).stdout
    assert piped.decode() == fitted("predict", "model.netling", "train.csv").stdout


@pytest.mark.parametrize(
    "line",
    [
        "fit train.csv -o train.csv",
        "fit train.csv -o ./link.csv",
        "fit train.csv --held-out train.csv",
        "fit train.csv --hidden 2 --history train.csv",
        "fit train.csv --hidden 2 --control new.csv -o new.csv",
        "predict model.netling train.csv -o train.csv",
        "predict model.netling train.csv -o model.netling",
    ],
)
def test_an_output_never_replaces_an_input(fitted, line):
    fitted.write("new.csv", plots(seed=1))
    (fitted.folder / "link.csv").symlink_to("train.csv")
    before = contents(fitted)
    with fitted.start(*line.split(), text=True) as run:
        assert "input" in run.communicate()[1]
    assert run.returncode in {1, 2}
    assert contents(fitted) == before


def test_an_output_that_cannot_be_written_is_found_before_training(fitted):
    assert "nowhere" in fitted.error("fit", "train.csv", *ENDLESS, "-o", "nowhere/m.netling")


@pytest.mark.parametrize(
    "line", ["fit train.csv --effort quick -o old", "predict model.netling train.csv -o old"]
)
def test_a_write_that_fails_halfway_leaves_the_old_file(fitted, line):
    fitted.write("old", "precious")
    before = contents(fitted)
    message = fitted.error(
        *line.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    )
    assert "cannot write old" in message
    assert contents(fitted) == before


def obey_permissions():
    """Root gives up its right to write anywhere; for other users this does nothing."""
    drop_capability, dac_override = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, dac_override, 0, 0, 0)


@pytest.mark.parametrize("line", ["fit train.csv -o old", "predict model.netling train.csv -o old"])
def test_an_unwritable_folder_is_an_error_and_leaves_the_old_file(fitted, line):
    fitted.write("old", "precious")
    before = contents(fitted)
    fitted.folder.chmod(0o555)
    message = fitted.error(*line.split(), preexec_fn=obey_permissions)
    fitted.folder.chmod(0o755)
    assert "cannot write old: Permission denied" in message
    assert contents(fitted) == before


@pytest.mark.parametrize(
    "line", ["--help", "show model.netling", "predict model.netling train.csv"]
)
def test_a_full_disk_is_an_error(fitted, line):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in fitted.error(*line.split(), stdout=full)


def test_a_closed_pipe_is_an_error_and_not_a_crash(fitted):
    fitted.write("long.csv", plots(rows=20_000))
    with fitted.start("predict", "model.netling", "long.csv", text=True) as predict:
        predict.stdout.close()
        assert "Broken pipe" in predict.stderr.read()
    assert predict.returncode == 1


def interrupt(process, cue, number=signal.SIGINT):
    """Signal the process at the first line of its standard error that matches `cue`."""
    with process:
        try:
            assert any(re.match(cue, line) for line in process.stderr)
            process.send_signal(number)
            return process.communicate(timeout=120)[1]
        finally:
            process.kill()


@pytest.mark.threads
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupted_fit_saves_its_best_beside_the_finished_model(fitted, number, status):
    before = contents(fitted)
    fit = fitted.start(
        "fit", "train.csv", "-o", "model.netling", *ENDLESS, "--report-every", 50, text=True
    )
    assert "model.partial.netling" in interrupt(fit, "epoch 50", number)
    assert fit.returncode == status

    partial = fitted.json("show", "model.partial.netling")
    assert partial["stopped"] == "interrupted"
    assert partial["train"]["r2"] > 0.5
    (fitted.folder / "model.partial.netling").unlink()
    assert contents(fitted) == before


@pytest.mark.parametrize(("name", "added"), [("log.csv", {"log.partial.csv"}), ("log", set())])
def test_an_interrupted_fit_leaves_the_history_of_a_finished_one(fitted, name, added):
    finished = fitted.write(name, "finished")
    before = fitted.files()
    options = (*ENDLESS, "--report-every", 50, "--history", name)
    fit = fitted.start("fit", "train.csv", "-o", "model.netling", *options, text=True)
    interrupt(fit, "epoch 50")
    assert finished.read_text() == "finished"
    assert fitted.files() - before == {"model.partial.netling", *added}


@pytest.mark.optimised
def test_an_interrupted_default_fit_leaves_a_model_that_predicts(netling):
    netling.write("big.csv", plots(rows=400_000))
    fit = netling.start("fit", "big.csv", "--effort", "best", "--threads", 1, text=True)
    interrupt(fit, "training.*epoch")
    assert fit.returncode == 130
    assert netling.files() == {"big.csv", "big-y.partial.netling"}
    netling.write("new.csv", plots(seed=1))
    assert netling.json("score", "big-y.partial.netling", "new.csv")["r2"] > 0.5


@pytest.mark.parametrize("line", ["fit - -o out", "predict model.netling - -o out"])
def test_ctrl_c_in_a_pipeline_is_not_taken_for_the_end_of_the_table(fitted, line):
    before = contents(fitted)
    with fitted.start(*line.split(), stdin=subprocess.PIPE) as run:
        # More than a pipe holds, so that the program is surely reading.
        run.stdin.write(b"a,b,soil,y\n" + b"0.25,0.5,clay,1.5\n" * 20_000)
        run.stdin.flush()
        run.send_signal(signal.SIGINT)
        run.stdin.close()  # the same Ctrl-C ends the program that feeds it
    assert run.returncode == 130
    assert contents(fitted) == before
