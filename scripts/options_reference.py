"""Prints the options reference. Usage: python3 scripts/options_reference.py > docs/options-reference.md"""

import re
from pathlib import Path

_TABLE = Path(__file__).resolve().parent.parent / "src/base/options.def"
_UNITS = {"kKiB": "k", "kMiB": "m", "kGiB": "g"}
_INTRODUCTION = """\
# Options reference

Every `-XX` option that has an effect. [Options](options.md) gives the syntax, the other names, and what becomes of the
rest of HotSpot's. A default of 0 is chosen by the VM, unless the row says otherwise.

`scripts/options_reference.py` makes this page from `src/base/options.def`.
"""


def _spelled(expression: str) -> str:
    """As a command line would give the value."""
    if sized := re.fullmatch(r"(?:(\d+) \* )?(k.iB)", expression):
        return (sized[1] or "1") + _UNITS[sized[2]]
    return {"true": "on", "false": "off", '""': "none"}.get(expression, expression)


def reference() -> str:
    table = re.sub(r",\n +", ", ", _TABLE.read_text("utf-8").partition("#endif\n")[2])
    ranges = {name: (least, most) for name, least, most in re.findall(r"^RANGE\((\w+), (.+), (.+)\)$", table, re.M)}
    text = _INTRODUCTION
    for line in table.splitlines():
        if line.startswith("// "):
            text += f"\n## {line[3:]}\n\n| Option | Type | Default | Effect |\n| --- | --- | --- | --- |\n"
        elif row := re.fullmatch(r'OPTION\((\w+), (\w+), (.+?), "(.*)"\)', line):
            kind, name, initial, effect = row[1].lower(), row[2], row[3], re.sub(r"([*|<])", r"\\\1", row[4])
            if name in ranges:
                least, most = ranges[name]
                kind += f", from {_spelled(least)}" + ("" if "_MAX" in most else f" to {_spelled(most)}")
            text += f"| `{name}` | {kind} | {_spelled(initial)} | {effect} |\n"
        elif line and not line.startswith(("RANGE(", "#")):
            raise SystemExit(f"{_TABLE}: cannot read `{line}`")
    return text


if __name__ == "__main__":
    print(reference(), end="")
