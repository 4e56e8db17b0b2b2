"""A standalone Spark master and two workers run a SQL join and an iterative job, and again while one worker dies."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from harness.cases import BUILD
from harness.processes import Failure, free_port
from systems.site import Site, System, require

_PREFIX = BUILD / "systems" / "spark"
_PACKAGE = "pyspark=4.1"
_ORDERS = 400_000
_PAGES = 10_000
_ITERATIONS = 6

_LOGGING = """rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
logger.deploy.name = org.apache.spark.deploy
logger.deploy.level = info
"""
_SETTINGS = """spark.master.rest.enabled false
spark.ui.enabled false
spark.sql.shuffle.partitions 8
spark.sql.autoBroadcastJoinThreshold -1
spark.shuffle.io.retryWait 1s
spark.shuffle.io.maxRetries 1
"""


def _find_home() -> Path | None:
    return next((path.parents[1] for path in _PREFIX.rglob("pyspark/bin/spark-class")), None)


def _install() -> None:
    """Only its jars and scripts are used, so it comes without Python and its other dependencies."""
    if _find_home() is not None:
        return
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if conda is None:
        raise Failure("it comes from conda-forge, and needs micromamba, mamba or conda")
    command = [conda, "create", "--quiet", "--yes", "--no-deps", "--prefix", str(_PREFIX), "--channel", "conda-forge", _PACKAGE]
    require(subprocess.run(command, check=False).returncode == 0, f"{conda} could not install it")


def _expected_results(orders: int, pages: int) -> list[str]:
    """What Analytics.java computes."""
    sums: Counter[int] = Counter()
    for order in range(orders):
        sums[order * 7919 % (orders // 10) % 5] += order % 1000
    ranks = [1_000_000] * pages
    for _ in range(_ITERATIONS):
        received = [0] * pages
        for page, rank in enumerate(ranks):
            for target in ((page + 1) % pages, page * page % pages, page // 3):
                received[target] += rank // 3
        ranks = [150_000 + total * 85 // 100 for total in received]
    weighted = sum(rank * (page % 100) for page, rank in enumerate(ranks))
    return [", ".join(f"region {region}={total}" for region, total in sorted(sums.items())), str(weighted)]


def _exercise(site: Site) -> None:
    home = _find_home()
    assert home is not None
    site.write("conf/log4j2.properties", _LOGGING)
    site.write("conf/spark-defaults.conf", _SETTINGS)
    site.environment |= {"SPARK_HOME": str(home), "SPARK_CONF_DIR": f"{site.directory}/conf", "SPARK_LOCAL_IP": "127.0.0.1",
                         "SPARK_LOCAL_HOSTNAME": "127.0.0.1", "SPARK_LOCAL_DIRS": f"{site.directory}/local"}
    site.compile("Analytics", f"{home}/jars/*")
    site.tool("jar", "--create", "--file", "job.jar", "-C", "classes", ".")
    port = free_port()
    address = f"spark://127.0.0.1:{port}"

    def command(kind: str, *arguments: str) -> list[str]:
        return [f"{home}/bin/spark-class", f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1", "--webui-port", "0", *arguments]

    with site.timed("from start to two workers"):
        master = site.start("master", *command("master.Master", "--port", str(port)))
        master.await_text("I have been elected leader")
        room = ("--cores", "1", "--memory", "1g", address)
        workers = [site.start(f"worker{n}", *command("worker.Worker", "--work-dir", f"work{n}", *room)) for n in range(2)]
        for worker in workers:
            worker.await_text("Successfully registered with master")
    for server in (master, *workers):
        site.require_own_vm(server)

    sizes = (_ORDERS * site.size.scale, _PAGES * site.size.scale)
    submit = (home / "bin/spark-submit", "--master", address, "--class", "Analytics", "job.jar")
    driver = site.start("driver", *submit, *map(str, (*sizes, _ITERATIONS)))
    driver.await_text("^midway")
    site.figures["the driver's memory, MB"] = driver.resident_megabytes()
    workers[0].kill()  # With its executor, which holds cached partitions and shuffle files.
    log = driver.finish()

    require("Lost executor" in log, "the job never missed the worker")
    require(set(re.findall(r"^vm (\w+)", log, re.MULTILINE)) == {site.vm_name}, "the executors run another VM")
    results, expected = re.findall(r"^result (.*)", log, re.MULTILINE), _expected_results(*sizes)
    require(results == expected + expected[::-1], f"the results are {results}, not {expected} and then the same reversed")
    site.figures |= {f"{name}, s": float(value) for name, value in re.findall(r"^seconds (.*): (.*)", log, re.MULTILINE)}


SYSTEM = System("spark", _exercise, ["procps"], _install)
