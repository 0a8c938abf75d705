"""Measures kledger beside its peers, and prints medians and ratios as Markdown."""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

import ageing
import growth
import harness
import papers
import rows
import search
import static
import witnessed
from measure import print_table

# Each prints a table of its own, and only ageing runs without being named.
REPORTS = {
    "ageing": ageing.report,
    "growth": growth.report,
    "papers": papers.report,
    "search": search.report,
    "static": static.report,
    "witnessed": witnessed.report,
}


def read_options():
    names = [*rows.ROWS, *REPORTS]
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    add = parser.add_argument
    default = f"all but {', '.join(name for name in REPORTS if name != 'ageing')}"
    add("rows", nargs="*", metavar="ROW", help=f"{', '.join(names)} (default: {default})")
    add("--repeat", type=int, default=3, help="turns for each side (default: 3)")
    add("--seconds", type=int, default=3, help="length of one turn under load (default: 3)")
    add("--records", type=int, help="generate this many, in place of the real catalog")
    add(
        "--sizes",
        type=lambda text: sorted(map(int, text.split(","))),
        default="20000,200000,1000000",
        help="records in growth's ledgers (default: %(default)s)",
    )
    add(
        "--scratch",
        type=Path,
        default=harness.ROOT / ".cache/bench",
        help="a folder on the disk to measure (default: .cache/bench)",
    )
    options = parser.parse_args()
    if unknown := set(options.rows) - set(names):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if not harness.CATALOG.exists():
        parser.error(f"no reference data in {harness.DATA}; set KLEDGER_TEST_DATA")
    return options


def describe_machine(scratch):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    filesystem = harness.run("df", "--output=fstype", scratch).stdout.split()[-1]
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GiB, {filesystem}, Linux {platform.release()}, "
        f"{harness.run('git', '--version').stdout.strip()}"
    )


def main():
    options = read_options()
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        scratch = Path(folder).resolve()
        harness.isolate(scratch)
        print(f"`{' '.join(['tests/bench/run', *sys.argv[1:]])}` on {describe_machine(scratch)}.")
        if names := [name for name in options.rows or rows.ROWS if name not in REPORTS]:
            bench = rows.Bench(scratch, options)
            print_table(rows.HEADINGS, (row for name in names for row in rows.ROWS[name](bench)))
            for table in bench.tables:
                print_table(*table)
        for name, report in REPORTS.items():
            if name in (options.rows or ["ageing"]):
                report(scratch, options)


if __name__ == "__main__":
    main()
