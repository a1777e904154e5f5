import os
import pty
import select
import signal

import pytest
from harness import LOCHAN


class Terminal:
    """A shell on a terminal of its own."""

    def __init__(self, lake):
        environment = {**lake.environment, "HOME": str(lake.path.parent), "TERM": "xterm"}
        self.process, self.descriptor = pty.fork()
        if self.process == 0:
            os.execve(LOCHAN, [LOCHAN, "sql"], environment)
        self.unread = b""
        self.read_through("lochan> ")

    def read_through(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.descriptor], [], [], 60)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.descriptor, 65536)
        seen, _, self.unread = self.unread.partition(text.encode())
        return seen.decode()

    def type(self, keys, until="lochan> "):
        os.write(self.descriptor, keys.encode())
        return self.read_through(until)

    def close(self):
        os.kill(self.process, signal.SIGKILL)
        os.waitpid(self.process, 0)
        os.close(self.descriptor)


@pytest.fixture
def terminal(lake):
    terminal = Terminal(lake)
    yield terminal
    terminal.close()


def test_a_statement_spans_lines_and_is_timed(terminal):
    terminal.type("SELECT 6 *\n", until="      > ")
    output = terminal.type("7 AS answer;\n")
    assert "|42    |" in output and "Time: " in output


def test_tab_completes_a_table(terminal):
    terminal.type("CREATE TABLE zebra_crossings AS SELECT 6 * 7 AS n;\n")
    assert "|42 |" in terminal.type("SELECT * FROM zeb\t;\n")


def test_history_outlasts_the_shell(terminal, lake):
    terminal.type("SELECT 6 * 7 AS n;\n")
    later = Terminal(lake)
    try:
        assert "|42 |" in later.type("\x1b[A\n")
    finally:
        later.close()


def test_ctrl_c_cancels_the_query_and_keeps_the_shell(terminal):
    terminal.type("SELECT 1; SELECT max(id % 7) FROM range(1000000000000000);\n", until="Time: ")
    assert "[OPERATION_CANCELED]" in terminal.type("\x03")
    assert "|42 |" in terminal.type("SELECT 6 * 7 AS n;\n")
