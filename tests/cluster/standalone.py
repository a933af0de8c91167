"""A Spark standalone master and two workers of one core each, from $SPARK_HOME, on loopback."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SMALL_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
START_SECONDS = 300


@dataclass
class Standalone:
    url: str
    environment: dict[str, str]
    workers: list[int]


def await_lines(log: Path, pattern: str, count: int, servers: list["subprocess.Popen[bytes]"]) -> list[str]:
    deadline = time.monotonic() + START_SECONDS
    while len(found := re.findall(pattern, log.read_text())) < count:
        if time.monotonic() > deadline or any(server.poll() is not None for server in servers):
            raise RuntimeError(f"Spark did not start:\n{log.read_text()}")
        time.sleep(0.2)
    return found


@contextlib.contextmanager
def standalone() -> Iterator[Standalone]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="spark-")))
        environment = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost",
                       "SPARK_SCALA_VERSION": "2.13", "SPARK_CONF_DIR": str(folder), "SPARK_LOCAL_DIRS": str(folder),
                       "SPARK_DAEMON_MEMORY": "200m", "LANG": "C",
                       "SPARK_DAEMON_JAVA_OPTS": f"{SMALL_JVM} -Dspark.master.rest.enabled=false"}
        (folder / "spark-defaults.conf").write_text("spark.ui.enabled false\n")
        log = folder / "log"
        servers: list["subprocess.Popen[bytes]"] = []

        def start(name: str, host: str, *arguments: str) -> None:
            command = [f"{os.environ['SPARK_HOME']}/bin/spark-class", f"org.apache.spark.deploy.{name}",
                       "--host", host, "--port", "0", "--webui-port", "0", *arguments]
            with log.open("ab") as output:
                server = subprocess.Popen(command, env={**os.environ, **environment}, stdin=subprocess.DEVNULL,
                                          stdout=output, stderr=output)
            servers.append(stack.enter_context(server))
            stack.callback(servers[-1].terminate)

        start("master.Master", "localhost")
        url = await_lines(log, r"Starting Spark master at (\S+)", 1, servers)[0]
        # Spark speculates only on another host.
        for host in ("localhost", "127.0.0.2"):
            start("worker.Worker", host, "--cores", "1", "--memory", "1g", "--work-dir", str(folder / host), url)
        await_lines(log, "Successfully registered with master", 2, servers)
        yield Standalone(url, environment, [server.pid for server in servers[1:]])
