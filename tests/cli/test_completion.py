"""`lochan completion` and `lochan --version`."""

import re
import shutil
import subprocess

import pytest
from harness import ROOT

CASES = {
    "ing": ["ingest"],
    "--lake sq ing": ["ingest"],
    "--vers": ["--version"],
    "sql --keep": ["--keep-going"],
    "sql -e x --la": ["--lake"],
    "sql --format ": ["csv", "json", "results", "table"],
    "completion ": ["bash", "fish", "zsh"],
}


def shell(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def bash_offers(lake, line):
    call = 'COMP_WORDS=(lochan "$@") COMP_CWORD=$#; _lochan lochan "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"'
    script = f'{lake.run("completion", "bash").stdout}\n{call}; echo "${{COMPREPLY[@]}}"'
    return sorted(output(shell("bash"), "-c", script, "bash", *line.split(" ")).split())


@pytest.mark.parametrize("line", CASES)
def test_bash(lake, line):
    assert bash_offers(lake, line) == CASES[line]


def test_bash_leaves_file_names_to_itself(lake):
    assert bash_offers(lake, "sql -f ") == bash_offers(lake, "ingest ") == bash_offers(lake, "--lake ") == []


def test_every_command_and_option_of_the_help_is_offered(lake):
    commands = bash_offers(lake, "")
    assert commands == sorted(re.findall(r"^  ([a-z]+) ", lake.run("--help").stdout.partition("SUBCOMMANDS")[2], re.M))
    for command in commands:
        listed = re.findall(r"^ +(?:-\w, +)?(--[a-z-]+)", lake.run(command, "--help").stdout, re.M)
        assert bash_offers(lake, f"{command} --") == sorted(listed)


def test_fish(lake):
    script = lake.run("completion", "fish").stdout
    for line, wanted in CASES.items():
        offers = output(
            shell("fish"), "--no-config", "-c", f"{script}\nfunction lochan; end; complete -C 'lochan {line}'"
        )
        assert sorted(offer.split("\t")[0] for offer in offers.splitlines()) == wanted


def test_the_version_is_the_projects(lake):
    version = lake.run("--version").stdout.removeprefix("lochan ").strip()
    assert f"project(lochan VERSION {version} " in (ROOT / "CMakeLists.txt").read_text()
