"""How costs change with the size of the ledger."""

import os
import random
import re
import shutil
import sys
import time
from pathlib import Path
from statistics import median

import generate
from harness import KLEDGER, Ledger, get, run
from measure import (
    NO_QUOTAS,
    duration,
    latency,
    post_attestations,
    print_table,
    settle,
    timed,
    verdict,
)


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


# A name, a label, how to print it, and a bound: on the largest size over the smallest ("ratio"),
# or on every size ("limit").
LINES = [
    ("import", "import, per record", duration, "ratio", 1.5),
    ("audit", "audit, per record", duration, "ratio", 1.5),
    ("append", "one append", duration, "ratio", 2),
    ("lookup", "one lookup", duration, "ratio", 2),
    ("proof", "one proof, first asked for", duration, "ratio", 2),
    ("again", "the same proof again", duration, "ratio", 2),
    ("restart", "restart to first proof", duration, "limit", 2),
    ("serving", "anonymous memory, serving", megabytes, "limit", 512e6),
    ("peak", "anonymous memory, peak with the background audit", megabytes, "limit", 512e6),
    ("show", "`show`, whole process", duration, "ratio", 2),
    ("mirror", "`mirror` of one new entry", duration, "ratio", 2),
    ("packed", "packed repository over its records' bytes", "{:.2f}".format, "limit", 1.5),
]


def anonymous_memory(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return 1024 * int(re.search(r"RssAnon:\s*(\d+)", status)[1])


def packed_ratio(repository):
    listing = run("git", "-C", repository, "ls-tree", "-r", "-l", "main", "records").stdout
    records = sum(int(line.split()[3]) for line in listing.splitlines())
    files = (path for path in (repository / "objects").rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in files) / records


def measure_files(files, size, turns, folder):
    """Returns a ledger of the files, and what it cost to import, audit and store."""
    imports, audits = [], []
    for _ in range(turns):
        shutil.rmtree(folder / "ledger", ignore_errors=True)
        ledger = Ledger.create(folder / "ledger")
        os.sync()
        imports.append(sum(timed(KLEDGER, "import", f, "--ledger", ledger.folder) for f in files))
        audits.append(timed(KLEDGER, "audit", ledger.repository, "--trust", ledger.trust))
    return ledger, {
        "import": median(imports) / size,
        "audit": median(audits) / size,
        "packed": packed_ratio(ledger.repository),
    }


def measure_daemon(ledger, runs, seconds, folder):
    lookups = [f"/v1/records/{digest}" for digest in runs]
    proofs = [f"{path}/proof" for path in lookups]
    results, memory = {}, []
    with ledger.serve(*NO_QUOTAS) as daemon:
        settle(daemon, lambda: memory.append(anonymous_memory(daemon)))
        for name, paths in (("lookup", lookups), ("proof", proofs), ("again", proofs)):
            results[name] = latency(daemon.url, paths)
        results["append"] = post_attestations(daemon.url, runs, 1, seconds, most=100)["p50"]
        results["serving"] = anonymous_memory(daemon)
        results["peak"] = max(*memory, results["serving"])

        mirror = (KLEDGER, "mirror", daemon.url, folder / "mirror", "--trust", ledger.trust)
        timed(*mirror)
        os.sync()
        catch_ups = []
        for _ in range(5):
            post_attestations(daemon.url, runs, 1, seconds, most=1)
            catch_ups.append(timed(*mirror))
        results["mirror"] = median(catch_ups)

    start = time.perf_counter()
    with ledger.serve() as daemon:
        get(daemon.url + proofs[0])
        results["restart"] = time.perf_counter() - start
    return results


def measure_size(size, folder, options):
    print(f"Measuring {size:,} records...", file=sys.stderr)
    files, runs = generate.write_exports(size, folder / "exports")
    runs = random.Random(1).sample(runs, min(len(runs), 2_000))
    turns = options.repeat if size < 200_000 else 1
    ledger, results = measure_files(files, size, turns, folder)
    results |= measure_daemon(ledger, runs, options.seconds, folder)
    results["show"] = median(
        timed(KLEDGER, "show", r, "--ledger", ledger.folder) for r in runs[:21]
    )
    shutil.rmtree(folder)
    print(f"  {results}", file=sys.stderr)
    return results


def report(scratch, options):
    columns = [measure_size(size, scratch / f"growth-{size}", options) for size in options.sizes]
    rows = []
    for name, label, show, kind, bound in LINES:
        values = [column[name] for column in columns]
        ratio = values[-1] / values[0]
        if kind == "ratio":
            target = (f"ratio ≤ {bound}", verdict(ratio, bound))
        else:
            target = (f"≤ {show(bound)}", verdict(max(values), bound))
        rows.append((label, *map(show, values), f"{ratio:.2f}", *target))
    sizes = (f"{size:,}" for size in options.sizes)
    print_table(("records", *sizes, "largest over smallest", "target", "met"), rows)
