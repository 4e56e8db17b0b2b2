"""Prints the program of a seed, and a command that runs it. `scripts/test generator/` runs many."""

import argparse
import shlex
import sys

from generator.batches import FLAGS, compile_programs, java_command
from generator.programs import class_name, generate
from generator.reducer import reduce
from harness.cases import BUILD, PRESETS, dewar


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m generator", description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--mode", choices=FLAGS, default="full")
    parser.add_argument("--preset", choices=PRESETS, default="checked")
    parser.add_argument("--reduce", action="store_true", help="first remove all that the failure does not need")
    arguments = parser.parse_args()
    jdk, name, text = dewar(arguments.preset), class_name(arguments.seed), generate(arguments.seed)
    if arguments.reduce:
        text = reduce(jdk, arguments.mode, name, text) or sys.exit(f"{name} does not fail alone.")
    folder = BUILD / "tests" / "generator" / name
    compile_programs({name: text}, folder)
    print(f"{text}\n$ {shlex.join([*java_command(jdk, arguments.mode, folder), name])}")


if __name__ == "__main__":
    main()
