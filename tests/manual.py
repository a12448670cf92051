"""Typing the shell commands of a page of the manual, as its reader would."""

import contextlib
import os
import re
import shlex
import subprocess

from conftest import PROGRAM

# These build, install or test Netling, and so are what runs the tests or have tests of their own.
NOT_RUN = re.compile(r"(\./dev|sudo|pip|meson|cc examples/|export PATH=)")
SERVES = re.compile(r"netling (serve|studio)\b")
USUAL_ADDRESS = "localhost:8080"


def is_whole(command):
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return False
    return True


def commands_of(page):
    """Every command of an `sh` block, and those after a prompt in a `console` block."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        command = ""
        for line in block.splitlines():
            if kind == "sh" or command or line.startswith("$ "):
                command += line.removeprefix("$ ")
                if is_whole(command):
                    yield from [command] if command else []
                    command = ""
                else:
                    command += "\n"


class Reader:
    def __init__(self, folder):
        path = f"{PROGRAM.parent}:{os.environ['PATH']}"
        # Nothing else of the caller's, such as a display or a proxy.
        self.settings = {"cwd": folder, "env": {"PATH": path, "NETLING_TOKEN": "of-the-manual"}}
        self.servers = contextlib.ExitStack()
        self.address = None

    def serve(self, command):
        """On a free port, in place of the one that the page names."""
        words = shlex.split(re.sub(r" --port \d+| &$", "", command), comments=True)
        server = subprocess.Popen([*words, "--port=0"], stdout=subprocess.PIPE, **self.settings)
        self.servers.enter_context(server)
        self.servers.callback(server.terminate)
        self.address = re.match(r"http://([\d.:]+)", server.stdout.readline().decode())[1]

    def run(self, command):
        if command.startswith("curl"):
            assert self.address
            assert command.startswith(f"curl {USUAL_ADDRESS}/")
            command = command.replace(USUAL_ADDRESS, f"--fail-with-body {self.address}")
        elif "://" in command:  # someone's database, so only the options are checked
            assert command.startswith("netling")
            command += " --help"
        elif command.startswith("netling study"):  # which would train hundreds of networks
            command = command.replace("study", "study --repeats 1 --labels 20 -n 10 --epochs 10", 1)
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", command],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            **self.settings,
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}{done.stdout}"

    def follow(self, page):
        with self.servers:
            for command in commands_of(page):
                if SERVES.match(command):
                    self.serve(command)
                elif not NOT_RUN.match(command):
                    self.run(command)
