"""The shell, progress and colour, on a pseudo-terminal."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios

from harness import INSTRUMENTED, TIMEOUT, MrsqlTest

ENDLESS = "SELECT sum(i) FROM range(1000000000000000) t(i);"
CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"


def take_terminal():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fcntl.ioctl(2, termios.TIOCSCTTY)


class TerminalTest(MrsqlTest):
    def open(self, *arguments, env=None, **streams):
        self.terminal, device = os.openpty()
        self.addCleanup(os.close, self.terminal)
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, 200, 0, 0))
        self.unread = b""
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        self.process = self.start(*arguments, start_new_session=True, preexec_fn=take_terminal,
                                  env={**inherited, "TERM": "xterm", "HOME": str(self.folder), **(env or {})},
                                  **{**dict.fromkeys(("stdin", "stdout", "stderr"), device), **streams})
        os.close(device)

    def expect(self, pattern):
        """Waits for the pattern, and returns what was shown up to its end."""
        while not (match := re.search(pattern.encode(), self.unread)):
            self.assertTrue(select.select([self.terminal], [], [], TIMEOUT)[0], (pattern, self.unread))
            try:
                self.unread += os.read(self.terminal, 65536)
            except OSError:
                self.fail(f"mrsql ended without showing /{pattern}/ in {self.unread}")
        shown, self.unread = self.unread[:match.end()], self.unread[match.end():]
        return shown.decode()

    def press(self, keys):
        os.write(self.terminal, keys.encode())


class ShellTest(TerminalTest):
    def open_shell(self, *arguments):
        self.open("-O", "csv", *arguments)
        self.expect("mrsql> ")

    def enter(self, keys, prompt="mrsql> "):
        """Types a line, and returns what follows it up to the next prompt."""
        self.press(keys + "\r")
        self.expect("\n")
        return self.expect(f"(?m)^{re.escape(prompt)}").replace("\r", "").removesuffix(prompt)

    def leave(self, keys):
        self.press(keys)
        self.assertEqual(self.process.wait(TIMEOUT), 0)

    def test_a_statement_may_take_several_lines(self):
        self.open_shell()
        self.assertEqual(self.enter("SELECT 'é;", "  ...> "), "")
        self.assertEqual(self.enter("' <> '' -- not yet;", "  ...> "), "")
        self.assertEqual(self.enter("AS x; SELECT 'é' AS y;"), "x\ntrue\ny\né\n")
        self.leave(CTRL_D)

    def test_an_error_keeps_the_shell_and_its_tables(self):
        self.open_shell()
        self.enter("CREATE TABLE t AS SELECT 5 AS a;")
        self.assertIn("does not exist", self.enter("SELECT b FROM t; DROP TABLE t;"))
        self.assertIn("Did you mean .mode?", self.enter(".mod csv"))
        self.assertIn("absent.sql", self.enter(".read absent.sql"))
        self.assertEqual(self.enter("FROM t;"), "a\n5\n")
        self.leave(".quit\r")

    def test_ctrl_c_cancels_the_query_or_the_line(self):
        self.open_shell()
        self.press(ENDLESS + "\r")
        self.expect("job 1 of 1")
        self.press(CTRL_C)
        self.expect("(?s)Cancelled.*mrsql> ")
        self.enter("SELECT half", "  ...> ")
        self.press("typed" + CTRL_C)
        self.expect("mrsql> ")
        self.assertEqual(self.enter("SELECT 1 AS a;"), "a\n1\n")
        self.leave(CTRL_D)

    def test_commands(self):
        self.write("a script.sql", "CREATE VIEW v AS SELECT 3 AS a; FROM v")
        self.open_shell()
        self.assertIn(".timer", self.enter(".help"))
        self.assertEqual(self.enter(".read 'a script.sql'"), "a\n3\n")
        self.assertIn("\nv", self.enter(".tables"))
        self.enter(".header off")
        self.enter(".timer on")
        self.assertRegex(self.enter("FROM v;"), r"^3\nTime: \d+\.\d+ s\n$")
        self.enter(".mode jsonl")
        self.assertIn('{"a":3}', self.enter("FROM v;"))
        self.enter(".stats on")
        self.assertIn("Map input records", self.enter("FROM v;"))
        self.assertIn("usage: .mode FORMAT", self.enter(".mode"))
        self.leave(".exit\r")

    def test_tab_completes_keywords_functions_columns_and_paths(self):
        self.write("data/it's here.csv", "unit price,größe\n3,a\n")
        self.open_shell()
        self.assertEqual(self.enter("sele\t * FROM 'da\tit\t;"), "unit price,größe\n3,a\n")
        self.assertEqual(self.enter("SELECT unit\t + 1 AS x, starts_w\t(grö\t, 'a') AS y FROM 'data';"),
                         "x,y\n4,true\n")
        self.press(".t\t")
        self.expect(r"\.tables +\.timer")
        self.press(CTRL_C)
        self.expect(r"(?s)\^C.*mrsql> ")
        self.leave(CTRL_D)

    def test_tab_knows_the_columns_before_any_query(self):
        self.write("orders.csv", "quantity\n3\n")
        self.write("other.csv", "weight_kg\n4\n")
        self.open_shell("orders.csv")
        self.assertEqual(self.enter("SELECT quantit\t FROM ord\t;"), "quantity\n3\n")
        self.assertEqual(self.enter("FROM 'other.csv' WHERE weight_\t > 0;"), "weight_kg\n4\n")
        self.assertIn(".timer", self.enter("help"))
        self.leave("exit;\r")

    def test_the_shell_keeps_a_dialect(self):
        self.open_shell()
        self.assertIn("now reads Hive", self.enter("CREATE TABLE t (n INT) STORED AS TEXTFILE;", " hive> "))
        self.assertEqual(self.enter("SELECT 2^3 AS a;", " hive> "), "a\n1\n")
        self.enter(".dialect mrsql")
        self.assertEqual(self.enter("SELECT 2^3 AS a;"), "a\n8.0\n")
        self.leave(CTRL_D)

    def test_history_is_private_and_outlives_the_shell(self):
        self.open_shell()
        self.enter("SELECT 6 * 7 AS a;")
        self.leave(CTRL_D)
        self.assertEqual((self.folder / ".mrsql_history").stat().st_mode & 0o777, 0o600)
        self.open_shell()
        self.assertEqual(self.enter(UP), "a\n42\n")
        self.leave(CTRL_D)

    def test_sigterm_at_the_prompt_restores_the_terminal(self):
        if INSTRUMENTED:
            self.skipTest("ThreadSanitizer can lose the signal that libedit's handler raises again")
        self.open_shell()
        self.press("x")
        self.expect("x")
        self.process.terminate()
        self.assertEqual(self.process.wait(TIMEOUT), -signal.SIGTERM)
        self.assertTrue(termios.tcgetattr(self.terminal)[3] & termios.ECHO)

    def test_an_output_path_needs_a_query(self):
        self.open("-o", "out.csv")
        self.expect("COPY")
        self.assertEqual(self.process.wait(TIMEOUT), 2)


class DisplayTest(TerminalTest):
    def test_progress_is_erased_before_the_result(self):
        reader, writer = os.pipe()
        self.open("-O", "tsv", "-e", "SELECT sum(a) FROM stdin", stdin=reader)
        os.close(reader)
        os.write(writer, b"a\n20\n22\n")
        self.expect(r"job 1 of 1  map")
        os.close(writer)
        self.assertRegex(self.expect("42\r\n"), r"\r\x1b\[K42\r\n$")

    def test_a_table_too_wide_to_cut_is_drawn_in_bands(self):
        self.open("-e", "SELECT 'key' AS k, " + ", ".join(f"{10 ** 17 + i} AS c{i}" for i in range(30)))
        lines = self.expect(r"(?s)100000000000000029.*┘").splitlines()
        self.assertLessEqual(max(map(len, lines)), 200)
        rows = [line for line in lines if "key" in line]
        self.assertEqual(len(rows), 4)
        self.assertEqual(re.findall(r"\d+", "".join(rows)), [str(10 ** 17 + i) for i in range(30)])

    def test_progress_stays_out_of_a_pipe(self):
        reader, writer = os.pipe()
        self.open("-e", "SELECT sum(a) FROM stdin", stdin=reader, stdout=subprocess.PIPE)
        os.close(reader)
        os.write(writer, b"a\n42\n")
        self.expect(r"job 1 of 1  map")
        os.close(writer)
        self.assertEqual(self.process.stdout.read(), b"42\n")

    def test_errors_are_coloured_unless_no_color_is_set(self):
        for env, coloured in (({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)):
            self.open("-e", "SELECT nothing", env=env)
            self.assertEqual("\x1b" in self.expect(r"\^.*\n"), coloured)
