"""Checks the `// ir:` comments of a Java test against what -XX:PrintIR prints of the methods below them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from harness.processes import Failure

_COMMENTED_METHOD = re.compile(r"((?:^ *// ir\b.*\n)+).*?(\w+)\(", re.MULTILINE)
_COMMENT = re.compile(r" *// ir(?: after (?P<step>\w+))?(?P<in_loop> in loop)?: (?P<count>\d+)(?P<or_more>\+?) (.+)")
_GRAPH = re.compile(r"^--- \S*?\.(\w+)\(\S* after (\w+).*\n((?:[B ].*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Expectation:
    method: str
    comment: str


def expectations(source: str) -> list[Expectation]:
    methods = _COMMENTED_METHOD.findall(source)
    return [Expectation(method, comment) for comments, method in methods for comment in comments.splitlines()]


def _nodes(graph: str, only_in_loops: bool) -> Iterator[str]:
    is_wanted = False
    for line in graph.splitlines():
        if line.startswith("B"):
            is_wanted = not only_in_loops or " in loop " in line
        elif is_wanted:
            yield line.partition(" {")[0]


def check(expected: list[Expectation], output: str) -> None:
    """Each is held against its method's last compilation."""
    graphs: dict[tuple[str, str | None], str] = {}
    for method, step, graph in _GRAPH.findall(output):
        graphs[method, step] = graphs[method, None] = graph
    faults = []
    for each in expected:
        parts = _COMMENT.fullmatch(each.comment)
        graph = graphs.get((each.method, parts["step"])) if parts else None
        if parts is None or graph is None:
            faults.append(f"{each.method}: {each.comment.strip()}: the comment is malformed, or there is no such graph")
            continue
        found = sum(bool(re.search(rf"\b(?:{parts[5]})\b", node)) for node in _nodes(graph, bool(parts["in_loop"])))
        if found < int(parts["count"]) or (found > int(parts["count"]) and not parts["or_more"]):
            faults.append(f"{each.method}: {each.comment.strip()}: found {found} in\n{graph}")
    if faults:
        raise Failure("\n".join(faults))
