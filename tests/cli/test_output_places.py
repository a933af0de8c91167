"""Where output goes: job folders, what may be replaced, and whole or not at all."""

import itertools
import os
import resource
import signal
import stat

from harness import MrsqlTest, obeying_permissions

NUMBERS = "SELECT range AS n FROM range(5)"
BY_PARITY = "SELECT range AS n FROM range(5) PARTITION BY n INTO 2"
PARITY_FILES = {"_SUCCESS": "", "part-r-00000": "0\n2\n4\n", "part-r-00001": "1\n3\n"}
OLD_JOB = {"_SUCCESS": "", "part-r-00000": "old\n", "part-r-00007": "old\n"}


class PlacesTest(MrsqlTest):
    def make_folder(self, name, files):
        for path, text in files.items():
            self.write(f"{name}/{path}", text)

    def names(self):
        return sorted(os.listdir(self.folder))


class JobFolderTest(PlacesTest):
    def test_empty_parts_exist_on_either_side_of_the_open_file_limit(self):
        for count in (7, 64, 65):
            self.query(f"SELECT range * 3 + 1 AS n FROM range(2) PARTITION BY n INTO {count}", "-o", "out")
            expected = {f"part-r-{i:05}": f"{i}\n" if i in (1, 4) else "" for i in range(count)}
            self.assertEqual(self.files("out"), {**expected, "_SUCCESS": ""})

    def test_a_slash_makes_a_folder_and_its_parents(self):
        self.query(NUMBERS, "-o", "a/b/out/")
        self.assertEqual(self.files(), {"a/b/out/_SUCCESS": "", "a/b/out/part-r-00000": "0\n1\n2\n3\n4\n"})

    def test_parts_of_another_form_carry_its_ending(self):
        for options, name, text in [(["-O", "csv"], "csv", "n\n1\n3\n"), (["-H"], "tsv", "n\n1\n3\n"),
                                    (["-O", "json"], "json", '[\n{"n":1},\n{"n":3}\n]\n')]:
            self.query(BY_PARITY, "-o", "out", *options)
            self.assertEqual(self.read(f"out/part-r-00001.{name}"), text)
            self.assertEqual(len(self.files("out")), 3)

    def test_merge_writes_one_file_with_one_header(self):
        self.query(BY_PARITY, "-o", "out.csv", "--merge")
        self.assertEqual(self.files(), {"out.csv": "n\n0\n2\n4\n1\n3\n"})

    def test_values_cannot_leave_their_folder(self):
        self.query("SELECT n FROM (VALUES (1, '../x'), (2, '..'), (3, 'a=b%' || chr(10)), (4, 'é'), (5, NULL)) "
                   "AS t(n, k) PARTITION BY k", "-o", "out")
        self.assertEqual(self.files(), {
            "out/_SUCCESS": "", "out/k=..%2Fx/part-r-00000": "1\n", "out/k=../part-r-00000": "2\n",
            "out/k=a%3Db%25%0A/part-r-00000": "3\n", "out/k=é/part-r-00000": "4\n",
            "out/k=__HIVE_DEFAULT_PARTITION__/part-r-00000": "5\n"})

    def test_null_and_empty_text_share_a_folder_and_lose_no_row(self):
        self.query("SELECT n FROM (VALUES (1, ''), (2, 'a'), (3, NULL)) AS t(n, k) PARTITION BY k", "-o", "out")
        self.assertEqual(sorted(self.files("out/k=__HIVE_DEFAULT_PARTITION__").values()), ["1\n", "3\n"])

    def test_many_parts_need_few_descriptors(self):
        def few_files():
            resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

        for clause in ("n INTO 1000", "n"):
            self.query(f"SELECT range AS n FROM range(1000) PARTITION BY {clause}", "-o", "out", preexec_fn=few_files)
            self.assertEqual(sorted(self.files("out").values()), sorted(["", *(f"{n}\n" for n in range(1000))]))


class ReplacingTest(PlacesTest):
    def test_a_finished_job_is_replaced(self):
        hadoop = {"_SUCCESS": "", "._SUCCESS.crc": "x", "part-m-00000.gz": "x", ".part-m-00000.gz.crc": "x",
                  "part-00001": "x"}
        for name, files in [("ours", OLD_JOB), ("hadoop", hadoop)]:
            self.make_folder(name, files)
            self.query(BY_PARITY, "-o", name)
            self.assertEqual(self.files(name), PARITY_FILES)
        self.assertEqual(self.names(), ["hadoop", "ours"])

    def test_any_other_folder_is_refused_untouched(self):
        extras = ["notes.txt", ".hidden", "part-r-00000.bak", "part-list", "sub/part-r-00000", "k=1/notes.txt"]
        folders = [{**OLD_JOB, extra: "mine"} for extra in extras] + [{"part-r-00000": "unfinished"}]
        for number, files in enumerate(folders):
            self.make_folder(f"out{number}", files)
            self.assertIn("will not replace", self.error(BY_PARITY, "-o", f"out{number}", "--overwrite"))
            self.assertEqual(self.files(f"out{number}"), files)
        self.assertEqual(len(self.names()), len(folders))

    def test_dropping_a_partition_takes_overwrite(self):
        def write(rows):
            return f"SELECT range AS n, n % 2 AS a, n AS b FROM range({rows}) PARTITION BY a, b"

        self.query(write(3), "-o", "out")
        self.query(write(4), "-o", "out")
        before = self.files()
        self.assertRegex(self.error(write(3), "-o", "out"), r"(?s)partition 'a=1/b=3/'.*--overwrite")
        self.assertIn("--overwrite", self.error(BY_PARITY, "-o", "out"))
        self.assertEqual(self.files(), before)
        self.query(BY_PARITY, "-o", "out", "--overwrite")
        self.assertEqual(self.files("out"), PARITY_FILES)

    def test_a_file_that_arrives_during_the_run_is_kept(self):
        self.make_folder("out", OLD_JOB)
        process = self.start("-e", "SELECT * FROM lines('-')", "-o", "out/")
        process.stdin.write(b"row\n" * 1000000)
        self.wait_until(lambda: len(self.names()) == 2)
        self.write("out/notes.txt", "mine")
        self.assertIn(b"will not replace", process.communicate()[1])
        self.assertEqual(self.files("out"), {**OLD_JOB, "notes.txt": "mine"})

    def test_files_and_folders_do_not_replace_each_other(self):
        self.write("file", "mine")
        self.make_folder("folder", OLD_JOB)
        before = self.files()
        self.assertIn("will not replace the file", self.error(BY_PARITY, "-o", "file"))
        self.assertIn("will not replace the folder", self.error(NUMBERS, "-o", "folder"))
        self.assertIn("Not a directory", self.error(NUMBERS, "-o", "file/"))
        self.assertEqual(self.files(), before)

    def test_the_working_folder_is_not_replaced(self):
        self.assertIn("working folder", self.error(NUMBERS, "-o", "./"))

    def test_modes_are_kept(self):
        self.write("out.tsv", "old").chmod(0o600)
        (self.folder / "out").mkdir(0o710)
        self.query(NUMBERS, "-o", "out.tsv")
        self.query(BY_PARITY, "-o", "out")
        self.assertEqual([stat.S_IMODE((self.folder / name).stat().st_mode) for name in self.names()], [0o710, 0o600])

    def test_a_read_only_file_is_refused(self):
        self.write("out.tsv", "old").chmod(0o444)
        self.assertIn("Permission denied", self.error(NUMBERS, "-o", "out.tsv", preexec_fn=obeying_permissions))

    def test_the_output_may_be_an_input(self):
        self.write("t.csv", "n\n1\n2\n")
        self.query("SELECT n + 1 AS n FROM 't.csv'", "-o", "t.csv")
        self.assertEqual(self.read("t.csv"), "n\n2\n3\n")
        self.query(BY_PARITY, "-o", "out")
        self.query("SELECT c1 + 1 AS n FROM 'out' PARTITION BY n INTO 2", "-o", "out")
        self.assertEqual(self.files("out"), {"_SUCCESS": "", "part-r-00000": "2\n4\n", "part-r-00001": "1\n3\n5\n"})


class WritingThroughTest(PlacesTest):
    def test_links_stay_links(self):
        self.write("real/old.tsv", "old")
        self.make_folder("real/job", OLD_JOB)
        for link, sql in [("old.tsv", "SELECT 1"), ("new.tsv", "SELECT 2"), ("job", BY_PARITY)]:
            (self.folder / link).symlink_to(f"real/{link}")
            self.query(sql, "-o", link)
            self.assertTrue((self.folder / link).is_symlink())
        self.assertEqual(self.files("real"), {"old.tsv": "1\n", "new.tsv": "2\n",
                                              **{f"job/{name}": text for name, text in PARITY_FILES.items()}})

    def test_replacing_a_folder_does_not_follow_its_links(self):
        self.make_folder("elsewhere", OLD_JOB)
        self.make_folder("out", OLD_JOB)
        (self.folder / "out/k=1").symlink_to("../elsewhere")
        self.query(BY_PARITY, "-o", "out", "--overwrite")
        self.assertEqual(self.files("elsewhere"), OLD_JOB)

    def test_a_fifo_gets_the_parts_in_order(self):
        os.mkfifo(self.folder / "pipe")
        process = self.start("-e", BY_PARITY, "-o", "pipe")
        self.assertEqual(self.read("pipe"), "0\n2\n4\n1\n3\n")
        self.assertEqual(process.wait(), 0)
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_a_descriptor_keeps_what_it_holds(self):
        with self.write("log", "before\n").open("ab") as log:
            self.assertEqual(self.start("-e", "SELECT 1", "-o", "/dev/fd/1", stdout=log).wait(), 0)
            self.query("SELECT 2", "-o", f"/dev/fd/{log.fileno()}", pass_fds=[log.fileno()])
        self.assertEqual(self.files(), {"log": "before\n1\n2\n"})

    def test_a_full_device_is_an_error(self):
        with open("/dev/full", "wb") as full:
            process = self.start("-e", NUMBERS, stdout=full)
            self.assertIn(b"No space left", process.communicate()[1])
            self.assertEqual(process.returncode, 1)


class WholeOrNothingTest(PlacesTest):
    OLD = {"out.tsv": "old\n", **{f"out/{name}": text for name, text in OLD_JOB.items()}}

    def setUp(self):
        super().setUp()
        self.make_folder(".", self.OLD)

    def interrupt(self, path, number):
        process = self.start("-e", "SELECT * FROM lines('-')", "-o", path)
        process.stdin.write(b"row\n" * 1000000)
        descriptors = f"/proc/{process.pid}/fd"

        def has_staged():
            try:
                return any(str(self.folder) in os.readlink(f"{descriptors}/{d}") for d in os.listdir(descriptors))
            except FileNotFoundError:  # One was closed between the listing and the look.
                return False

        self.wait_until(has_staged)
        process.send_signal(number)
        self.assertNotEqual(process.wait(), 0)

    def test_a_failed_query_leaves_the_old_output(self):
        sql = "SELECT CASE WHEN range = 299999 THEN error('late') ELSE 'row' END FROM range(300000)"
        for path in ("out.tsv", "out/", "new/deep.tsv.gz", "new/deep/"):
            self.assertIn("late", self.error(sql, "-o", path))
        self.assertEqual((self.files(), self.names()), (self.OLD, ["out", "out.tsv"]))

    def test_a_signal_leaves_nothing_behind(self):
        for path, number in itertools.product(("out.tsv", "out/"), (signal.SIGINT, signal.SIGTERM)):
            self.interrupt(path, number)
            self.assertEqual((self.files(), self.names()), (self.OLD, ["out", "out.tsv"]))

    def test_what_a_kill_leaves_is_hidden_and_later_removed(self):
        self.interrupt("out.tsv", signal.SIGKILL)
        self.interrupt("out/", signal.SIGKILL)
        self.assertEqual({name: text for name, text in self.files().items() if name[0] != "."}, self.OLD)
        self.query(NUMBERS, "-o", "out.tsv")
        self.query(BY_PARITY, "-o", "out")
        self.assertEqual(self.names(), ["out", "out.tsv"])

    def test_each_failed_call_leaves_the_old_output(self):
        for sql, path in [(NUMBERS, "out.tsv"), (BY_PARITY, "out"), (NUMBERS + " PARTITION BY n", "out")]:
            before = self.files()
            for call in itertools.count(1):
                done = self.mrsql("-e", sql, "-o", path, status=None, env={"MRSQL_FAIL_IO": str(call)})
                if done.returncode == 0:
                    break
                self.assertEqual(done.returncode, 1, done.stderr)
                self.assertEqual((self.files(), self.names()), (before, ["out", "out.tsv"]))
            self.assertGreater(call, 4)
            self.assertNotEqual(self.files(), before)
