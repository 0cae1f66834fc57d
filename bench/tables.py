#!/usr/bin/env python3
"""Prints the rows of the manual's small tables, which no other benchmark covers."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import toolchain
from applications import FLAGS, function_sizes, text_bytes
from toolchain import ROOT, Failure, Target

Rows = Iterator[Iterable[object]]

PLACES = {
    "all different": "i",
    "random among 2,048": "random >> 21",
    "random among 256": "random >> 24",
    "random among 64": "random >> 26",
    "random among 16": "random >> 28",
    "all the same": "0",
}
FIXED_LOOPS = ["add16", "add32", "gain16", "gain32", "wrap16", "mac16", "mac32", "dot16"]


def cycles_by_function(target: Target, work: Path, *arguments: object) -> dict[str, int]:
    """Each includes what it calls. The program stays in `work`."""
    target.cc(*arguments, "-o", work / "program")
    stats = toolchain.run(*toolchain.simulator_command(work / "program", "--stats=-")).stdout
    functions = json.loads(stats)["functions"]
    return {name.split(".")[0]: counts["inclusive_cycles"] for name, counts in functions.items()}


def scatter(work: Path) -> Rows:
    """address-compare.md: cycles with no buffer, with 2 entries and with 8."""
    for title, place in PLACES.items():
        source = [ROOT / "bench/transformations/speculation.c", f"-DPLACE={place}"]
        expected = toolchain.host_output(work, *source)
        row: list[object] = [title]
        for entries in "028":
            target = Target("magnolia").with_setting("watch_entries", entries)
            target.cc(*source, "-o", work / "program")
            output, cycles = toolchain.simulate(work / "program", "kernel")
            if output != expected:
                raise Failure(f"with places {title}, {target} differs from the host")
            row.append(cycles)
        yield row


def fixed(work: Path) -> Rows:
    """fixed-point.md: cycles in fixed-point types, then in integers and in basic operators."""
    targets = [Target(machine) for machine in toolchain.bundled_machines()]
    targets.append(Target("sc140").with_setting("saturation", "1"))
    sources = [ROOT / "tests/fixed/loops.c", ROOT / "bench/fixed_loops.c"]
    columns = [cycles_by_function(target, work, *sources) for target in targets]
    yield ["", *targets]
    for loop in FIXED_LOOPS:
        row = [loop]
        for column in columns:
            names = [f"{loop}_{spelling}" for spelling in ("fixed", "plain", "basop")]
            figures = [f"{column[name]:,}" for name in names if name in column]
            row.append(figures[0] if len(set(figures)) == 1 else " / ".join(figures))
        yield row


def gathering(work: Path) -> Rows:
    """whole-program.md: cycles with variables apart and gathered, then bytes."""
    source = ROOT / "tests/driver/Inputs/modem.c"
    for machine in ("c62x", "c674x", "hexagon", "magnolia"):
        target = Target(machine, "2")
        target.at("0").cc("-w", "-c", source, "-o", work / "plain.o")
        own = function_sizes(work / "plain.o")
        cycles, sizes = [], []
        for option in ("-fno-section-anchors", "-fsection-anchors"):
            target.cc("-w", "-flto", option, source, "-o", work / "program")
            # Its exit status is its checksum.
            command = toolchain.simulator_command(work / "program", "--stats=-")
            stats = toolchain.run("sh", "-c", f"{toolchain.shell_line(command)} || true").stdout
            cycles.append(json.loads(stats)["cycles"])
            linked = function_sizes(work / "program")
            sizes.append(sum(size for name, size in linked.items() if name in own))
        yield [machine, *cycles, *sizes]


def compact(work: Path) -> Rows:
    """compact-instructions.md: bytes at -Os without and with them, then at -O2."""
    kernels = [path for path in (ROOT / "bench/kernels").glob("*.c") if path.stem != "harness"]
    groups = {"kernels": kernels}
    for name in ("png_encode", "jpeg_encode", "sprintf"):
        groups[name] = [ROOT / f"bench/applications/libraries/{name}.c"]

    def size(source: Path, level: str, is_compact: bool) -> int:
        options = [] if is_compact else ["-mno-compact"]
        Target("c674x", level).cc(*FLAGS, *options, "-c", source, "-o", work / "code.o")
        return text_bytes(work / "code.o")

    builds = [(level, is_compact) for level in "s2" for is_compact in (False, True)]
    for name, sources in groups.items():
        yield [name, *(sum(size(source, *build) for source in sources) for build in builds)]


def main() -> None:
    tables = {table.__name__: table for table in (scatter, fixed, gathering, compact)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=tables, help="default: all")
    for name in parser.parse_args().table or tables:
        print(tables[name].__doc__)
        with toolchain.scratch() as work:
            for row in tables[name](work):
                cells = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row)
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    toolchain.run_script(main)
