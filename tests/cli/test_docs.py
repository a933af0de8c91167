"""Runs the examples, and every example in the README and the manual.

A page runs from top to bottom in one folder that holds a copy of examples/. In a `console` block, each command
after "$ " must print the lines that follow it, where "..." stands for any lines; `cat` of a file that does not
exist yet creates it. An `sql` block must succeed after the page's earlier ones.
"""

import os
import re
import shutil
import subprocess

from harness import MRSQL, ROOT, TIMEOUT, MrsqlTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n(?:>(?: .*)?\n)*)((?:(?!\$ ).*\n)*)", re.M)


class DocsTest(MrsqlTest):
    def check_command(self, command, shown):
        created = re.fullmatch(r"cat (\S+)\n", command)
        if created and not (self.folder / created[1]).exists():
            self.write(created[1], shown)
            return
        path = f"{self.folder / '.bin'}:{os.environ['PATH']}"
        done = subprocess.run(["bash", "-c", re.sub(r"(?m)^> ?", "", command)], cwd=self.folder, text=True,
                              env={**os.environ, "PATH": path, "CPATH": str(ROOT / "udf")}, timeout=TIMEOUT,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertIn(done.returncode, (1, 2) if "mrsql: error:" in shown else (0,), done.stdout)
        printed, shown = (re.sub(r"(?m)[ \t]+$", "", text) for text in (done.stdout, shown))
        pattern = "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in shown.splitlines(True))
        if not re.fullmatch(pattern, printed):
            self.assertEqual(printed, shown)

    def check_page(self, page):
        self.setUp()
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        (self.folder / ".bin").mkdir()
        (self.folder / ".bin/mrsql").symlink_to(MRSQL)
        scripts = []
        for language, text in BLOCK.findall(page.read_text()):
            if language == "sql":
                with self.subTest(page=page.name, sql=text):
                    self.mrsql(*scripts, "-e", text)
                    scripts += ["-e", text]
            elif language == "console":
                for command, shown in COMMAND.findall(text):
                    with self.subTest(page=page.name, command=command):
                        self.check_command(command, shown)

    def test_pages(self):
        for page in PAGES:
            self.check_page(page)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", BLOCK.sub("", page.read_text()))
            self.assertEqual([target for target in targets if not (page.parent / target).exists()], [], page.name)

    def test_examples(self):
        done = subprocess.run([ROOT / "examples/run"], env={**os.environ, "MRSQL": MRSQL}, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=TIMEOUT)
        self.assertEqual(done.returncode, 0, done.stdout)
