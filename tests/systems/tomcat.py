"""Tomcat serves an application over TLS to wrk, while new versions of that application replace the old."""

import http.client
import operator
import re
import ssl
import time
import zipfile
from statistics import median

from harness.processes import free_port
from systems.site import Site, System, require

_HOME = "/usr/share/tomcat10"
_ITEMS = 40
_LONGEST_SILENCE_SECONDS = 20
_REDEPLOY_SECONDS = 3
# A version that has just been replaced may still be about to serve a request, so it stays for one more turn.
_LIVE_VERSIONS = 2
# Besides those, one may be on its way out, and a pooled thread may still know one.
_MOST_LOADERS = _LIVE_VERSIONS + 2
_FEWEST_VERSIONS = 2 * _MOST_LOADERS
_SECONDS_TO_JUDGE_MEMORY = 120
_MOST_GROWTH = 1.15
# The last quarter is measured on its own, since by then any VM has warmed up.
_PARTS = ("quarters 1 to 3", "quarter 4")
_RATE, _LATENCY = "requests a second", "p99 of latency in {}, ms"

_SERVER = """<Server port="-1"><Service name="Catalina">
<Connector address="127.0.0.1" port="{port}" SSLEnabled="true" scheme="https" secure="true">
  <SSLHostConfig><Certificate certificateKeystoreFile="keys.p12" certificateKeystorePassword="{password}"/></SSLHostConfig>
</Connector>
<Engine name="Catalina" defaultHost="localhost" backgroundProcessorDelay="1"><Host name="localhost" appBase="webapps"/></Engine>
</Service></Server>
"""
_APPLICATION = """<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
<context-param><param-name>version</param-name><param-value>{version}</param-value></context-param>
<servlet><servlet-name>jsp</servlet-name><servlet-class>org.apache.jasper.servlet.JspServlet</servlet-class></servlet>
<servlet-mapping><servlet-name>jsp</servlet-name><url-pattern>*.jsp</url-pattern></servlet-mapping>
</web-app>
"""
_PAGE = '<%@ page session="false" %>version ${initParam.version}'


class _Tomcat:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.port = free_port()
        self.version = 0
        password = "loopback"
        site.compile("Catalogue", f"{_HOME}/lib/servlet-api.jar")
        keys = ("-keystore", "keys.p12", "-storepass", password, "-alias", "tomcat")
        site.tool("keytool", "-genkeypair", *keys, "-keyalg", "RSA", "-dname", "CN=localhost", "-ext", "san=ip:127.0.0.1")
        self.trust = ssl.create_default_context(cadata=site.tool("keytool", "-exportcert", "-rfc", *keys).stdout)
        site.write("conf/server.xml", _SERVER.format(port=self.port, password=password))
        site.write("conf/catalina.properties", 'common.loader="${catalina.home}/lib/*.jar"\n')
        site.write("conf/context.xml", '<Context><JarScanner scanClassPath="false"/></Context>')
        for folder in ("webapps", "temp"):
            (site.directory / folder).mkdir()
        site.environment["CATALINA_BASE"] = str(site.directory)
        with site.timed("from start to the first page"):
            self._write_next_version()
            self.server = site.start("tomcat", f"{_HOME}/bin/catalina.sh", "run")
            self.server.await_text("Server startup in")
            self._await_version()
        site.require_own_vm(self.server)

    def redeploy(self) -> None:
        self._write_next_version()
        self._await_version()
        (self.site.directory / f"webapps/shop##{self.version - _LIVE_VERSIONS:06}.war").unlink(missing_ok=True)

    def count_application_loaders(self) -> int:
        histogram = self.site.tool("jcmd", str(self.server.process.pid), "GC.class_histogram").stdout
        return sum(map(int, re.findall(r"(\d+) +\d+ +\S+\.ParallelWebappClassLoader\s", histogram)))

    def _write_next_version(self) -> None:
        self.version += 1
        draft = self.site.directory / "draft.war"
        with zipfile.ZipFile(draft, "w") as war:
            war.writestr("WEB-INF/web.xml", _APPLICATION.format(version=self.version))
            war.writestr("version.jsp", _PAGE)
            for file in (self.site.directory / "classes").iterdir():
                war.write(file, f"WEB-INF/classes/{file.name}")
        draft.rename(self.site.directory / f"webapps/shop##{self.version:06}.war")

    def _await_version(self) -> None:
        self.server.await_text(rf"shop##{self.version:06}\.war\] has finished")
        require(self._get("version.jsp") == f"version {self.version}", f"version {self.version} is not served")
        rows = (f'{{"id":{n},"name":"item {n * n:x}","price":"{n * 37 // 100}.{n * 37 % 100:02}"}}' for n in range(_ITEMS))
        require(self._get(f"items?count={_ITEMS}") == f"[{','.join(rows)}]", "the catalogue is wrong")

    def _get(self, path: str) -> str:
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=120, context=self.trust)
        try:
            connection.request("GET", f"/shop/{path}")
            return connection.getresponse().read().decode()
        finally:
            connection.close()


def _load(tomcat: _Tomcat, part: str, seconds: int, memory: list[float]) -> float:
    """Redeploys throughout, and notes the server's memory at each turn. Returns the number of requests."""
    site, address = tomcat.site, f"https://127.0.0.1:{tomcat.port}/shop/items?count={_ITEMS}"
    wrk = site.start(f"wrk, {part}", "wrk", "--threads=1", "--connections=16", "--timeout=60s", "--latency", f"--duration={seconds}s", address)
    while not wrk.has_ended():
        turn_ends = time.monotonic() + _REDEPLOY_SECONDS
        tomcat.redeploy()
        while time.monotonic() < turn_ends and not wrk.has_ended():
            time.sleep(0.1)
        memory.append(tomcat.server.resident_megabytes())
    report = wrk.finish()
    require("Socket errors" not in report and "Non-2xx" not in report, f"wrk met errors:\n{report}")
    ((rate,), ((latency, unit),)) = re.findall(r"Requests/sec: +(\S+)", report), re.findall(r"99% +([\d.]+)([a-z]+)", report)
    if float(rate) == 0:
        # On an overloaded machine the first handshake can outlast a short load.
        require(seconds < _LONGEST_SILENCE_SECONDS, "wrk was never answered")
        return _load(tomcat, part, 2 * seconds, memory)
    site.figures[f"{_RATE} in {part}"] = float(rate)
    site.figures[_LATENCY.format(part)] = float(latency) * {"us": 1e-3, "ms": 1, "s": 1e3, "m": 6e4}[unit]
    return float(rate) * seconds


def _exercise(site: Site) -> None:
    tomcat = _Tomcat(site)
    last_quarter = max(1, round(site.size.load_seconds / 4))
    durations = (max(1, site.size.load_seconds - last_quarter), last_quarter)
    seconds = sum(durations)
    memory: list[float] = []
    requests = sum(_load(tomcat, part, duration, memory) for part, duration in zip(_PARTS, durations))
    site.figures[f"{_RATE} in all"] = requests / seconds
    site.figures["the server's processor time a request, us"] = 1e6 * tomcat.server.processor_seconds() / requests
    while tomcat.version < _FEWEST_VERSIONS:
        tomcat.redeploy()
    require("SEVERE" not in tomcat.server.log(), "Tomcat has logged an error")

    quarters = [median(memory[n * len(memory) // 4 :][: max(1, len(memory) // 4)]) for n in range(4)]
    site.figures |= {f"memory in quarter {n + 1}, MB": megabytes for n, megabytes in enumerate(quarters)}
    site.figures["versions deployed"] = tomcat.version
    site.figures["their loaders left after a collection"] = loaders = tomcat.count_application_loaders()
    require(site.is_peer or 0 < loaders <= _MOST_LOADERS, f"{loaders} loaders are left of {tomcat.version} versions")
    if seconds >= _SECONDS_TO_JUDGE_MEMORY and not site.is_peer:
        require(quarters[3] <= _MOST_GROWTH * quarters[1], f"memory grows: {quarters} MB")


_GOALS = {f"{_RATE} in {part}": operator.ge for part in _PARTS} | {_LATENCY.format(part): operator.le for part in _PARTS}
SYSTEM = System("tomcat", _exercise, ["tomcat10-common", "wrk"], goals=_GOALS)
