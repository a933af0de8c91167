"""What every cluster engine must do. The mock in test_cluster.py and the real ones in tests/cluster share it.

A submission to a real engine takes seconds to start, so each test runs many statements in one.
"""

import gzip
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from harness import ROOT, TIMEOUT, MrsqlTest

EXAMPLES = ROOT / "examples"


def without_part_values(messages):
    """Values that only the data tells stay on the cluster, so its list of parts lacks them."""
    return re.sub(r"(?m)(part-r-\d+)  .*$", r"\1", messages)


def engine_options(*pairs):
    return [word for pair in pairs for word in ("--engine-option", pair)]


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ClusterTest(MrsqlTest):
    """A subclass sets `engine`, its arguments, and `environment`. Its remote_root() names self.folder by a URI."""

    engine = []
    environment = {}

    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "temporary"
        self.temporary.mkdir()
        self.log = self.folder / "engine.log"

    def remote_root(self):
        """The URI, ended by a slash, and the arguments that it needs."""
        raise NotImplementedError

    def on_engine(self, *arguments):
        return [*self.engine, "--temp-dir", self.temporary, *engine_options(f"log={self.log}"), *arguments]

    def submit(self, *arguments, **options):
        done = self.mrsql(*self.on_engine(*arguments), env=self.environment, **options)
        self.assertEqual(os.listdir(self.temporary), [])
        self.assertEqual(list(self.folder.rglob(".*mrsql*")), [])
        return done

    def written(self):
        """What is in the folder `out`, but for Hadoop's checksums."""
        return {name: text for name, text in self.files("out").items() if not name.endswith(".crc")}

    def compare(self, sql, *arguments, keys=(), root="", status=0, **options):
        """Checks that the engine does what the local one does. `root` takes the place of ROOT/ in its paths."""
        local = self.mrsql(*arguments, "-e", sql.replace("ROOT/", ""), status=status, **options)
        expected = self.written()
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        done = self.submit(*arguments, *keys, "-e", sql.replace("ROOT/", root), status=status, **options)
        self.assertEqual(without_part_values(done.stderr.replace(root, "")), without_part_values(local.stderr))
        self.assertEqual(done.stdout.split("\n"), local.stdout.split("\n"))
        self.assertEqual(self.written(), expected)
        return done

    def write_sales(self, count=3000):
        draw = random.Random(7)
        words = ["red", "green", "blue", "a rather long word", 'say ""hi""', "two\nlines"]
        self.write("sales.csv", "id,shop,price,day,note\n" + "".join(
            f"{number},{draw.choice(['', *range(40)])},{draw.randrange(10000) / 100:.2f},"
            f"202{draw.randrange(4)}-0{draw.randrange(1, 10)}-1{draw.randrange(10)},"
            f'"{" ".join(draw.sample(words, 2))}"\n' for number in range(count)))
        self.write("shops.tsv", "shop\tcity\n" + "".join(f"{shop}\tcity {shop % 7}\n" for shop in range(5, 45)))

    def build_plugin(self):
        subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-shared", "-fPIC", f"-I{ROOT / 'udf'}", "-o",
                        self.folder / "plugin.so", EXAMPLES / "plugins" / "plugin.c"], check=True)

    def example_script(self, path):
        """Copies an example's files here, and returns its SQL with their new paths."""
        name = path.parent.name
        shutil.copytree(path.parent, self.folder / name, dirs_exist_ok=True)
        sql = re.sub(r"(?m)^ *--.*\n", "", path.read_text()).strip().rstrip(";")
        for entry in os.listdir(path.parent):
            sql = re.sub(rf"(?<=[' ]){re.escape(entry)}(?=')", f"{name}/{entry}", sql)
        if (path.parent / "expected").is_dir():
            sql = f"COPY ({sql}) TO 'out/{name}/'"
        return sql + ";\n"


class EngineCases:
    """Mixed into a ClusterTest."""

    def test_examples(self):
        self.build_plugin()
        paths = [*sorted(EXAMPLES.glob("*/query.sql")), *sorted(EXAMPLES.glob("plugins/*.sql"))]
        self.assertGreater(len(paths), 20)
        for is_hive in (False, True):  # One script has one dialect.
            scripts = [self.example_script(path) for path in paths if is_hive == ("hive" in path.parent.name)]
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            self.compare("".join(scripts), keys=engine_options("reducers=2"))

    def test_operators(self):
        self.write_sales()
        sql = (ROOT / "tests" / "cluster" / "operators.sql").read_text()
        self.compare(sql, "--split-size", "60K", keys=engine_options("reducers=3"))

    def test_awkward_files(self):
        # A split that starts inside this field sees only what look like records.
        impostor = '"' + "".join(f"{number},inside\n" for number in range(9000)) + '"'
        rows = [f"{number},{impostor if number == 700 else 'plain'}\n" for number in range(6000)]
        self.write("quoted.csv", "n,text\n" + "".join(rows))
        self.write("late.csv", "n,m\n" + "".join(f"{'2.5' if n == 33333 else n},{n % 3}\n" for n in range(40000)))
        self.write("ragged.csv", "a,b\n" + "".join(f"{n},1{',x' * (n % 9000 == 8999)}\n" for n in range(20000)))
        self.write("shards/1.csv.gz", gzip.compress(b"k,v\n" + b"a,1\nb,2\n" * 500))
        self.write("shards/2.csv", "v,k\n" + "3,a\n4,c\n" * 9000)
        self.write("shards/3.csv", "k,v\n")
        done = self.compare("""
            SET split_size = '50K';
            SELECT count(*), sum(n), max(length(text)) FROM 'quoted.csv';
            SELECT n, length(text) FROM 'quoted.csv' WHERE n % 100 = 0;
            SELECT k, sum(v), max(filename), max(line_number) FROM 'shards' GROUP BY k;
            SELECT sum(a) FROM read_csv('ragged.csv', ignore_errors = true);
            SET split_size = '150K';
            SELECT m, sum(n) FROM 'late.csv' GROUP BY m""")
        self.assertTrue(done.stdout.startswith("6000\t17997000\t106890\n"))
        self.assertIn("18001", done.stderr)

    def test_remote_file_system(self):
        self.write_sales()
        self.build_plugin()
        self.write("scripts/shout", "#!/bin/sh\ntr a-z A-Z\n").chmod(0o755)
        root, keys = self.remote_root()
        # The nodes get the plug-in, the script and the local table only by way of the staging folder.
        done = self.compare("""
            LOAD 'plugin.so';
            COPY (SELECT id FROM 'ROOT/sales.csv' PARTITION BY id INTO 5) TO 'ROOT/out/a b/parts';
            COPY (SELECT id, price FROM 'ROOT/sal*.csv' PARTITION BY shop % 2) TO 'ROOT/out/keyed';
            COPY (SELECT shop, city, count(*) FROM 'ROOT/sales.csv' JOIN 'shops.tsv' USING (shop) GROUP BY ALL
                  PARTITION BY shop INTO 3) TO 'ROOT/out/a b/parts';
            COPY (FROM 'ROOT/out/a b/parts' ORDER BY 3) TO 'ROOT/out/one.csv';
            SELECT TRANSFORM(city, luhn_valid(shop::TEXT)) USING 'scripts/shout' FROM 'ROOT/shops.tsv';
            COPY (SELECT 1) TO 'ROOT/out/'""", "--split-size", "60K", root=root, status=1,
                            keys=[*keys, *engine_options(f"staging={root}staging", "reducers=2")])
        self.assertIn("will not replace", done.stderr)
        self.assertIn("CITY 5\tFALSE\n", done.stdout)
        self.assertEqual(len(self.written()), 4 + 4 + 1)
        self.assertEqual(os.listdir(self.folder / "staging"), [])

    def test_fault_in_data_and_counters(self):
        self.write("bad.csv", "a,b\n" + "".join(f"{n},1{',x' * (n in (9000, 15000))}\n" for n in range(20000)))
        self.write("out/kept.tsv", "old\n")
        sql = "SELECT range % 7, count(*) FROM range(20000) GROUP BY 1; COPY (FROM 'bad.csv') TO 'out/kept.tsv'"
        done = self.submit("--stats", "--split-size", "50K", *engine_options("reducers=2"), "-e", sql, status=1)
        self.assertRegex(done.stderr, r"Map tasks +4\n.*\n +Map input records +20,000\n")
        self.assertRegex(done.stderr, r"Reduce tasks +2\n +Reduce input groups +7\n(.*\n)* +Output records +7\n")
        self.assertTrue(done.stderr.endswith(self.error("SELECT * FROM 'bad.csv'")), done.stderr)
        self.assertIn("line 9002", done.stderr)
        self.assertEqual(self.files("out"), {"kept.tsv": "old\n"})


class RealEngineCases(EngineCases):
    def remote_root(self):
        return "viewfs://test/data/", engine_options(f"fs.viewfs.mounttable.test.link./data={self.folder.as_uri()}")

    def start_on_engine(self, *arguments):
        return self.start(*self.on_engine(*arguments), env={**os.environ, **self.environment})

    def await_number(self, name, process):
        """What a TRANSFORM command writes to that file."""
        path = self.folder / name
        self.wait_until(lambda: process.poll() is not None or (path.exists() and path.read_text().endswith("\n")))
        self.assertIsNone(process.poll(), "mrsql ended too soon")
        return int(path.read_text())

    def test_names_beyond_ascii_whatever_the_locale(self):
        self.environment = {**self.environment, "LC_ALL": "C"}
        self.write("données/été.csv", "ville,n\nZürich,1\n東京,2\nOslo,3\n")
        self.compare("COPY (FROM 'ROOT/données' PARTITION BY ville) TO 'ROOT/out/ü'", root=f"file://{self.folder}/",
                     keys=engine_options("reducers=2"))
        self.assertEqual(self.written()["ü/ville=東京/part-r-00000"], "東京\t2\n")

    def test_interrupt_kills_the_job(self):
        process = self.start_on_engine("-o", "out/", "-e",
                                       "SELECT TRANSFORM(range) USING 'echo $$ >started; exec sleep 600' FROM range(5)")
        command = self.await_number("started", process)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(TIMEOUT), -signal.SIGINT)
        self.wait_until(lambda: not is_running(command))
        self.wait_until(lambda: sorted(os.listdir(self.folder)) == ["engine.log", "started", "temporary"])
        self.wait_until(lambda: not os.listdir(self.temporary))
