"""Hadoop's local job runner, from the client jars in $SPARK_HOME."""

from pathlib import Path

from cluster_cases import ClusterTest, RealEngineCases, engine_options


class HadoopTest(RealEngineCases, ClusterTest):
    engine = ["--engine", "hadoop", *engine_options("mapreduce.framework.name=local", "mapreduce.task.io.sort.mb=8")]
    environment = {"HADOOP_HOME": str(Path(__file__).resolve().parent / "client"),
                   "HADOOP_CLIENT_OPTS": "-Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"}
