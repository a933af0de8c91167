"""A Spark standalone cluster with two workers."""

import os
import signal
from pathlib import Path

from cluster_cases import ClusterTest, RealEngineCases, engine_options, is_running
from harness import TIMEOUT
from standalone import SMALL_JVM, standalone


def parent_of(process_id):
    return int(Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2].split()[1])


class SparkTest(RealEngineCases, ClusterTest):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(standalone())
        cls.environment = cls.cluster.environment
        cls.engine = ["--engine", "spark", *engine_options(
            f"master={cls.cluster.url}", "spark.executor.memory=600m", "spark.driver.memory=600m",
            f"spark.executor.extraJavaOptions={SMALL_JVM}", f"spark.driver.extraJavaOptions={SMALL_JVM}",
            "spark.scheduler.minRegisteredResourcesRatio=1", "spark.cores.max=2")]

    def test_remote_file_system(self):
        super().test_remote_file_system()
        self.assertIn("NODE_LOCAL", self.log.read_text())

    def executor_of(self, process_id):
        while parent_of(process_id) not in self.cluster.workers:
            process_id = parent_of(process_id)
        return process_id

    def stall_once(self, name):
        """A TRANSFORM command that copies its input, but whose first run gives a wrong row and then hangs."""
        return f"'if mkdir {name}.lock; then echo wrong; echo $$ >{name}; exec sleep 600; fi 2>/dev/null; cat'"

    def sorted_sales(self, command):
        """The finisher runs the command, so the attempt that is lost has already fetched its shuffle."""
        return f"""COPY (SELECT TRANSFORM(id, price) USING {command} AS (id, price)
                         FROM (SELECT id, price FROM 'sales.csv' CLUSTER BY price)) TO 'out/sorted.tsv'"""

    def check_lost_attempt(self, lose, *keys):
        self.write_sales()
        self.query(self.sorted_sales("'cat'"))
        expected = self.written()
        (self.folder / "out" / "sorted.tsv").unlink()
        process = self.start_on_engine("--split-size", "30K", *engine_options("reducers=4", *keys), "-e",
                                       self.sorted_sales(self.stall_once("stalled")))
        command = self.await_number("stalled", process)
        lose(command)
        self.assertEqual((process.wait(TIMEOUT), process.stderr.read()), (0, b""))
        self.assertEqual(self.written(), expected)
        self.wait_until(lambda: not is_running(command))
        self.assertEqual(os.listdir(self.temporary), [])

    def test_killed_executor(self):
        self.check_lost_attempt(lambda command: os.kill(self.executor_of(command), signal.SIGKILL))
        self.assertIn("Lost executor", self.log.read_text())

    def test_killed_task_is_retried(self):
        self.check_lost_attempt(lambda command: os.kill(parent_of(command), signal.SIGTERM))
        self.assertIn("Lost task", self.log.read_text())

    def test_speculative_attempt_wins(self):
        self.check_lost_attempt(lambda command: None, "spark.speculation=true", "spark.speculation.quantile=0.5")
        self.assertIn("as speculatable", self.log.read_text())
