"""Compressed files, encodings and pipes."""

import base64
import bz2
import gzip
import io
import lzma
import os
import random
import subprocess
import tarfile
import threading
import zlib

from harness import MRSQL, TIMEOUT, MrsqlTest


def zstd_stored(data):
    """A zstd frame of uncompressed blocks, since the standard library cannot write the format."""
    blocks = [data[at:at + 65536] for at in range(0, len(data), 65536)] or [b""]
    heads = [(len(block) << 3 | (i == len(blocks) - 1)).to_bytes(3, "little") for i, block in enumerate(blocks)]
    return b"\x28\xb5\x2f\xfd\x00\x58" + b"".join(head + block for head, block in zip(heads, blocks))


def gzip_named(data):
    out = io.BytesIO()
    with gzip.GzipFile("a-long-name-" * 20, "wb", fileobj=out) as file:
        file.write(data)
    return out.getvalue()


COMPRESSORS = {"gzip": gzip_named, "zstd": zstd_stored, "bzip2": bz2.compress, "xz": lzma.compress}


def numbers(count):
    return "".join(f"{i},{i % 7}\n" for i in range(count)).encode()


class CompressionTest(MrsqlTest):
    def test_every_member_counts(self):
        for name, compress in COMPRESSORS.items():
            with self.subTest(name):
                members = [b"id,n\n", numbers(30000), b"", b"5,", b"5\n\nSource: a footnote\n"]
                self.write("in", b"".join(map(compress, members)) + bytes(8))
                self.assertEqual(self.rows("SELECT count(*), max(id) FROM 'in'"), [["30001", "29999"]])

    def test_headers_that_straddle_reads(self):
        self.write("in", b"".join(gzip_named(b"%d,1\n" % i) for i in range(3000)))
        self.assertEqual(self.query("SELECT sum(c2) FROM 'in'"), "3000\n")

    def test_a_cut_anywhere_is_an_error(self):
        for name, compress in COMPRESSORS.items():
            whole = compress(numbers(20000))
            for size in (12, len(whole) // 2, len(whole) - 4, len(whole) - 1):
                with self.subTest(name, size=size):
                    self.write("in", whole[:size])
                    self.assertRegex(self.error("SELECT count(*) FROM 'in'"), f"'in'.*{name} data is cut short")

    def test_a_large_file_is_read_ahead(self):
        whole = zstd_stored(numbers(500000))
        self.write("in", whole)
        self.assertEqual(self.query("SELECT count(*), sum(c1) FROM 'in'", "-j", "3"), "500000\t124999750000\n")
        self.assertEqual(self.query("SELECT c1 FROM 'in' LIMIT 1", "-j", "3"), "0\n")
        self.write("in", whole[:-9])
        self.assertIn("zstd data is cut short", self.error("SELECT count(*) FROM 'in'", "-j", "3"))

    def test_a_wrong_checksum_and_trailing_garbage_are_errors(self):
        whole = gzip.compress(numbers(20000))
        bad_codes = bytes.fromhex("1f8b0808002c7203626172220700d449e2312c3000000000002a00")
        for damaged in (whole[:-8] + bytes(4) + whole[-4:], whole + b"and then some plain text\n", bad_codes):
            self.write("in", damaged)
            self.assertIn("gzip data is damaged", self.error("SELECT count(*) FROM 'in'"))

    def test_a_window_beyond_the_budget_is_refused(self):
        self.write("in", zstd_stored(b"1,2\n").replace(b"\x00\x58", b"\x00\xa0", 1))
        self.assertIn("--memory", self.error("SELECT count(*) FROM 'in'", "--memory", "64M"))

    def test_one_table_of_mixed_files(self):
        self.write("t/1", gzip.compress(b"a,b\n1,10\n"))
        self.write("t/2", "b,a\n20,2\n")
        self.write("t/3", lzma.compress("a,b\n3,30\n".encode("utf-16")))
        self.write("t/4", gzip.compress(b""))
        self.assertEqual(self.query("SELECT sum(a), sum(b) FROM 't'"), "6\t60\n")

    def test_large_compressed_files_side_by_side(self):
        def write_files(last_row):
            for name in range(8):
                rows = "".join(f"{name},{n}\n" for n in range(40000)) + last_row * (name in (5, 6))
                self.write(f"t/{name}", zstd_stored(f"k,n\n{rows}".encode()))

        sql = "SELECT count(*), sum(n), first(k), last(k), max(line_number) FROM 't'"
        write_files("9,0.5\n")
        done = self.mrsql("-j", "2", "--split-size", "100K", "--stats", "-e", sql)
        self.assertEqual(done.stdout, "320002\t6399840001.0\t0\t7\t40002\n")
        self.assertRegex(done.stderr, r"Map tasks +8\n")
        write_files("9,9,9\n")
        self.assertIn("'t/5' line 40002", self.error(sql, "-j", "2", "--split-size", "100K"))

    def test_other_formats_are_named(self):
        self.write("in.csv", b"PK\x03\x04" + bytes(40))
        self.assertIn("zip archive", self.error("SELECT * FROM 'in.csv'"))


class LargeGzipTest(MrsqlTest):
    """Files of several megabytes, which are inflated on several threads."""

    @staticmethod
    def text(seed, size):
        pick = random.Random(seed)
        words = [pick.randbytes(pick.randint(1, 9)).hex().encode() for _ in range(3000)]
        repeats = b" ".join(pick.choices(words, k=size // 40)) + b"\n" + b"".join(
            (b"abcdefghijklmnopqrs"[:period] * 900)[:900] + b"\n" for period in range(1, 20))
        return repeats + base64.encodebytes(pick.randbytes(size // 2))

    @staticmethod
    def member(text, level=1, strategy=zlib.Z_DEFAULT_STRATEGY, flush_every=1 << 30):
        packer = zlib.compressobj(level, wbits=31, strategy=strategy)
        return b"".join(packer.compress(text[at:at + flush_every]) + packer.flush(zlib.Z_SYNC_FLUSH)
                        for at in range(0, len(text), flush_every)) + packer.flush()

    def lines(self, content, *arguments, **options):
        self.write("in", content)
        return self.mrsql("-j", 3, "--memory", "1G", *arguments, "-e", "SELECT line FROM lines('in')", **options)

    def test_every_kind_of_block_and_member(self):
        texts = [self.text(seed, 2_200_000) for seed in range(7)]
        small = b"".join(gzip_named(texts[6][at:at + 3001]) + bytes(at % 3) for at in range(0, len(texts[6]), 3001))
        members = [self.member(texts[0], 6), self.member(texts[1], 0), self.member(texts[2], 1, zlib.Z_FIXED),
                   self.member(texts[3], 1, zlib.Z_HUFFMAN_ONLY), self.member(texts[4], 1, zlib.Z_RLE),
                   self.member(texts[5], flush_every=5000), small, gzip.compress(b"")]
        self.assertTrue(self.lines(b"".join(members)).stdout == b"".join(texts).decode())

    def test_stored_bytes_that_look_like_blocks(self):
        text = b"first\n" + self.member(self.text(1, 9_000_000))
        self.assertTrue(self.lines(self.member(text, 0), "--encoding", "latin1").stdout
                        == self.lines(text, "--encoding", "latin1").stdout)

    def test_cuts_and_damage_are_errors(self):
        whole = self.member(self.text(2, 9_000_000))
        for size in (len(whole) - 1, len(whole) - 9, len(whole) - 1_000_001):
            self.assertIn("gzip data is cut short", self.lines(whole[:size], status=1).stderr)
        for damaged in (whole[:-8] + bytes(4) + whole[-4:], whole + b"and then some plain text\n",
                        whole[:3_000_000] + whole[3_000_100:]):
            self.assertRegex(self.lines(damaged, status=1).stderr, "gzip data is damaged|not valid UTF-8")


class EncodingTest(MrsqlTest):
    TEXT = "place|qty\r\n" + "東門|4\r\n" * 20000

    def test_byte_order_marks(self):
        for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            with self.subTest(encoding):
                self.write("in", ("\ufeff" + self.TEXT).encode(encoding))
                self.assertEqual(self.query("SELECT place, sum(qty) FROM 'in' GROUP BY 1"), "東門\t80000\n")

    def test_declared_encodings(self):
        for encoding in ("gbk", "euc-kr", "shift_jis"):
            with self.subTest(encoding):
                self.write("in", self.TEXT.encode(encoding))
                self.assertEqual(self.query("SELECT DISTINCT place FROM 'in'", "--encoding", encoding), "東門\n")
                self.assertIn("--encoding", self.error("SELECT count(*) FROM 'in'"))

    def test_windows_saves_more_characters_than_the_name_says(self):
        for name, code_page, text in (("EUC-KR", "cp949", "똠방"), ("gb2312", "gbk", "镕"), ("shift_jis", "cp932", "①~")):
            self.write("in", f"{text}\n".encode(code_page))
            self.assertEqual(self.query("SELECT line FROM lines('in')", "--encoding", name), f"{text}\n")

    def test_a_tar_archive_is_refused(self):
        self.write("in.csv", "n\n1\n")
        with tarfile.open(self.folder / "in.tgz", "w:gz") as archive:
            archive.add(self.folder / "in.csv", "in.csv")
        self.assertIn("tar archive", self.error("SELECT * FROM 'in.tgz'"))

    def test_no_encoding_is_guessed(self):
        for content in ("a,b\n1,2\n".encode("utf-16-le"), "größe,b\n1,2\n".encode("cp1252")):
            self.write("in", content)
            self.assertIn("--encoding", self.error("SELECT * FROM 'in'"))

    def test_invalid_and_cut_characters(self):
        for ending in (b"\x81\x20\n", b"\x81"):
            self.write("in", b"a,b\n1,2\n3," + ending)
            self.assertIn("line 3 is not valid gbk", self.error("SELECT * FROM 'in'", "--encoding", "gbk"))


class PipeTest(MrsqlTest):
    def test_restarts_from_memory_and_from_a_temporary_file(self):
        content = numbers(100000) + b"1,0.5\n"
        for memory in ("1G", "1M"):
            self.assertEqual(self.query("SELECT sum(c2) FROM stdin", "--memory", memory, stdin=content), "299995.5\n")

    def test_named_twice(self):
        sql = "SELECT (SELECT count(*) FROM stdin), (SELECT count(*) FROM lines('-')); SELECT max(c1) FROM stdin"
        self.assertEqual(self.query(sql, "--memory", "1M", stdin=numbers(100000)), "100000\t100000\n99999\n")

    def test_longer_than_what_is_kept(self):
        def run(sql):
            feed = f"{{ yes 1,{'x' * 997} | head -n 110000; echo 0.5,y; }}"
            return subprocess.run(["sh", "-c", f'{feed} | "$0" -e "$1"', MRSQL, sql], text=True, timeout=TIMEOUT,
                                  capture_output=True)

        self.assertEqual(run("SELECT count(*) FROM stdin UNION ALL SELECT count(c2) FROM '-'").stdout, "110001\n" * 2)
        self.assertRegex(run("SELECT sum(c1) FROM stdin").stderr, r"line 110001.*0\.5")
        self.assertIn("again", run("SELECT count(*) FROM stdin; SELECT count(*) FROM stdin").stderr)

    def test_compressed_fifo(self):
        os.mkfifo(self.folder / "fifo")
        writer = threading.Thread(target=self.write, args=("fifo", gzip.compress(numbers(1000))))
        writer.start()
        self.assertEqual(self.query("SELECT count(*) FROM 'fifo' a JOIN 'fifo' b USING (c1)"), "1000\n")
        writer.join()

    def test_redirected_file_is_read_from_where_it_stands(self):
        with self.write("in", "1\n2\n3\n").open("rb", buffering=0) as file:
            for offset, total in ((0, b"6\n"), (2, b"5\n")):
                file.seek(offset)
                self.assertEqual(self.start("-e", "SELECT sum(c1) FROM stdin", stdin=file).stdout.read(), total)

    def test_endless_pipe_ends_at_the_limit(self):
        done = subprocess.run(["sh", "-c", 'yes 1,2 | "$0" -e "SELECT c2 FROM stdin LIMIT 2"', MRSQL],
                              capture_output=True, timeout=TIMEOUT)
        self.assertEqual(done.stdout, b"2\n2\n")

    def test_slow_pipe_flows(self):
        process = self.start("-e", "SELECT n + 1 FROM stdin")
        process.stdin.write(b"id,n\n")
        for n in range(2):
            process.stdin.write(b"x,%d\n" % n)
            self.assertEqual(process.stdout.readline(), b"%d\n" % (n + 1))
        process.stdin.close()
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_signature_that_arrives_in_pieces(self):
        pieces = random.Random(1)
        process = self.start("-e", "SELECT count(*) FROM stdin")
        content = io.BytesIO(gzip_named(numbers(300)))
        while piece := content.read(pieces.randint(1, 3)):
            process.stdin.write(piece)
        self.assertEqual(process.communicate(timeout=TIMEOUT)[0], b"300\n")
