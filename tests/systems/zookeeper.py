"""An ensemble of three ZooKeeper servers loses no acknowledged write when its leader is killed."""

import socket

from harness.processes import free_port
from systems.site import Server, Site, System, require

_JAR = "/usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar"
_WRITES = 1000  # Before the kill, and again after it.

# As Debian's zkServer.sh has them. That script itself always runs /usr/bin/java.
_SERVER = ("-XX:+HeapDumpOnOutOfMemoryError", "-XX:OnOutOfMemoryError=kill -9 %p", "-cp", _JAR,
           "-Dcom.sun.management.jmxremote", "-Dcom.sun.management.jmxremote.local.only=true",
           "org.apache.zookeeper.server.quorum.QuorumPeerMain")
_SETTINGS = """tickTime=2000
initLimit=30
syncLimit=15
snapCount=500
admin.enableServer=false
clientPortAddress=127.0.0.1
"""


def _role(port: int) -> str:
    """Empty unless the server is part of a quorum."""
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
            connection.sendall(b"srvr")
            return connection.makefile().read().partition("Mode: ")[2].partition("\n")[0]
    except OSError:
        return ""


def _keys(output: str) -> set[str]:
    return {line for line in output.splitlines() if line.startswith("key-")}


def _exercise(site: Site) -> None:
    ports = [free_port() for _ in range(3)]
    peers = "".join(f"server.{n}=127.0.0.1:{free_port()}:{free_port()}\n" for n in range(3))
    for n, port in enumerate(ports):
        site.write(f"data{n}/myid", str(n))
        site.write(f"zoo{n}.cfg", f"{_SETTINGS}{peers}clientPort={port}\ndataDir={site.directory}/data{n}\n")
    client = (site.jdk.tool("java"), "-cp", site.compile("Ledger", _JAR), "-Dorg.slf4j.simpleLogger.defaultLogLevel=off", "Ledger")

    def start(n: int) -> Server:
        return site.start(f"server{n}-{len(site.servers)}", site.jdk.tool("java"), *_SERVER, f"./zoo{n}.cfg")

    def await_quorum() -> None:
        for server, port in zip(servers, ports):
            server.await_condition(f"{server.name} joins the quorum", lambda: _role(port))

    def await_writes(count: int) -> None:
        goal = len(_keys(writer.log())) + count
        writer.await_condition(f"{goal} writes are acknowledged", lambda: writer.log().count("key-") >= goal)

    with site.timed("from start to quorum"):
        servers = [start(n) for n in range(3)]
        await_quorum()
    writer = site.start("writer", *client, "write", ",".join(f"127.0.0.1:{port}" for port in ports))
    writes = _WRITES * site.size.scale
    with site.timed(f"{writes} writes"):
        await_writes(writes)
    site.figures["a server's memory, MB"] = max(server.resident_megabytes() for server in servers)
    leader = [_role(port) for port in ports].index("leader")
    servers[leader].kill()
    with site.timed(f"{writes} more, from the leader's death"):
        await_writes(writes)
    acknowledged = _keys(writer.finish())

    servers[leader] = start(leader)
    await_quorum()
    for port in ports:
        lost = acknowledged - _keys(site.run(*client, "read", f"127.0.0.1:{port}").stdout)
        require(not lost, f"the server at {port} has lost {len(lost)} of {len(acknowledged)} writes")


SYSTEM = System("zookeeper", _exercise, ["libzookeeper-java"])
