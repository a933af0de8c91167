"""Hadoop's local job runner, from the client jars in $SPARK_HOME."""

from pathlib import Path

from cluster_cases import ClusterTest, RealEngineCases, engine_options


class HadoopTest(RealEngineCases, ClusterTest):
    engine = ["--engine", "hadoop", *engine_options("mapreduce.framework.name=local", "mapreduce.task.io.sort.mb=8")]
    environment = {"HADOOP_HOME": str(Path(__file__).resolve().parent / "client"),
                   "HADOOP_CLIENT_OPTS": "-Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"}

    def test_tasks_use_the_shipped_libraries(self):
        sql = "SELECT TRANSFORM(range) USING 'cat >/dev/null; grep -m1 libisal /proc/$PPID/maps' FROM range(1)"
        self.assertIn("/mrsql-program-", self.submit("-e", sql).stdout)

    def test_a_fault_of_the_engine_is_one_line(self):
        done = self.submit("-e", "FROM 'nowhere://host/t.csv'", status=1)
        self.assertIn('No FileSystem for scheme "nowhere"', done.stderr)
        self.assertNotIn("org.apache", done.stderr)
