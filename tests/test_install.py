"""The installed libraries, header and pkg-config file, as another project meets them."""

import os
import re
import subprocess

import pytest
from conftest import PROGRAM, ROOT

pytestmark = pytest.mark.optimised


def output_of(*command, **settings):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **settings).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("meson", "install", "-C", PROGRAM.parent, "--no-rebuild", "--destdir", folder)
    return next(folder.rglob("include/netling.h")).parent.parent


def build_and_run(prefix, source, folder, static=False, environment=os.environ):
    pc_file = next(prefix.rglob("netling.pc"))
    options = ["--cflags", "--libs", f"--define-variable=prefix={prefix}", pc_file]
    flags = output_of("pkg-config", *options, *(["--static"] if static else []))
    if static:
        flags = flags.replace("-lnetling", "-l:libnetling.a")
    else:
        flags += f" -Wl,-rpath,{pc_file.parent.parent}"
    warnings = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    output_of("cc", *warnings, source, "-o", folder / "program", *flags.split())
    assert ("libnetling.so" in output_of("readelf", "-d", folder / "program")) != static
    return output_of(folder / "program", cwd=folder, env=environment)


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_the_example_builds_and_learns(prefix, tmp_path, static):
    printed = build_and_run(prefix, ROOT / "examples" / "train.c", tmp_path, static)
    assert float(printed.split()[-1]) == pytest.approx(0.505**2, abs=0.005)


def test_a_host_program_with_a_decimal_comma_gets_the_same_model(prefix, fitted, german_locale):
    source = ROOT / "tests" / "c" / "localised_host.c"
    assert build_and_run(prefix, source, fitted.folder, environment=german_locale) == "0,5\n"
    expected = fitted("predict", "model.netling", "train.csv").stdout
    assert fitted("predict", "host.netling", "train.csv").stdout == expected
    assert (fitted.folder / "host.csv").read_text() == expected


@pytest.mark.parametrize(("library", "symbols"), [("libnetling.so", "-D"), ("libnetling.a", "-g")])
def test_a_library_exposes_exactly_the_names_of_the_header(prefix, library, symbols):
    header = (prefix / "include" / "netling.h").read_text()
    declared = set(re.findall(r"^(?!typedef)\w.*?\b(netling_\w+)\(", header, re.MULTILINE))
    listing = output_of("nm", symbols, "--defined-only", next(prefix.rglob(library)))
    assert set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE)) == declared


def test_the_installed_program_runs(prefix, fitted):
    installed = output_of(prefix / "bin" / "netling", "show", "model.netling", cwd=fitted.folder)
    assert installed == fitted("show", "model.netling").stdout


def test_the_man_page_and_completions_are_installed(prefix, netling):
    share = prefix / "share"
    assert (share / "man/man1/netling.1").read_text() == netling("--man-page").stdout
    assert (share / "bash-completion/completions/netling").exists()
    assert (share / "zsh/site-functions/_netling").exists()
    assert (share / "fish/vendor_completions.d/netling.fish").exists()
