"""Verifies without pause against a busy log whose only witness is a mirror."""

import contextlib
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from statistics import median

import generate
from harness import CATALOG, KLEDGER, Background, Ledger, free_ports, get, kledger, run, wait_for
from measure import NO_QUOTAS, duration, post_attestations, print_table, rate, settle, verdict

HEADINGS = ("witness", "notes", "verifications", "succeeded", "median age", "oldest", "met")
SECONDS = 20
NAME = "witness.example.org/bench"


@contextlib.contextmanager
def witnessed_log(folder, inputs, in_one_process):
    """Yields a ledger of `inputs` and its daemon's URL, once the witness has cosigned."""
    folder.mkdir()
    ledger, mirror = Ledger.create(folder / "log", *inputs), Ledger(folder / "mirror")
    kledger("mirror", ledger.folder, mirror.folder, "--trust", ledger.trust)
    kledger("keygen", key := folder / "witness.key")
    url = f"http://127.0.0.1:{free_ports(1)[0]}"
    with contextlib.ExitStack() as running:
        flags = ["--witness-key", key, "--witness-name", NAME]
        if in_one_process:
            flags += ["--follow", url]
        else:
            follow = (KLEDGER, "mirror", url, mirror.folder, "--follow", "--no-quorum")
            running.enter_context(Background(folder / "follow.log", *follow))
        witness = running.enter_context(mirror.serve(*flags))
        verifier_key = witness.log.read_text().partition("cosigning as ")[2].split()[0]
        lines = f"witness w {verifier_key} {witness.url}\nquorum w"
        ledger.trust.write_text(ledger.trust.read_text().replace("quorum none", lines))
        serve = (KLEDGER, "serve", "--ledger", ledger.folder, "--listen", url.partition("//")[2])
        daemon = running.enter_context(Background(folder / "log.log", *serve, *NO_QUOTAS))
        daemon.wait_for_url()
        wait_for(lambda: NAME in get(f"{url}/checkpoint").decode(), "the first cosignature")
        settle(daemon)
        yield ledger, url


def one_note_a_second(ledger, url, runs):
    key = ledger.folder / "private/maintainer.key"
    note = ("attest", runs[0], "--type", "reproduced", "--note", "Fictional", "--key", key)
    start = time.monotonic()
    for second in range(1, SECONDS + 1):
        kledger(*note, "--ledger", url, "--trust", ledger.trust)
        time.sleep(max(0, start + second - time.monotonic()))
    return SECONDS / (time.monotonic() - start)


def steady_load(_ledger, url, runs):
    return post_attestations(url, runs, 8, SECONDS, 40_000)["rate"]


def verify_until(done, ledger, url, runs):
    """The age of each verification's checkpoint when the verdict came, or None for a failure."""
    first, ages = get(f"{url}/checkpoint"), []
    # Until the first write, the checkpoint is as old as the import.
    wait_for(lambda: done.is_set() or get(f"{url}/checkpoint") != first, "a write")
    while not done.is_set():
        words = ("verify", runs[len(ages) % len(runs)], "--ledger", url, "--trust", ledger.trust)
        result = run(KLEDGER, "--json", *words, expect=None)
        as_of = result.returncode == 0 and json.loads(result.stdout)["asOf"]["time"]
        ages.append(time.time() - datetime.fromisoformat(as_of).timestamp() if as_of else None)
    return ages


def measure(setup, folder, write, inputs, runs):
    with (
        witnessed_log(folder, inputs, setup == "one process") as log,
        ThreadPoolExecutor(1) as reader,
    ):
        done = threading.Event()
        verifying = reader.submit(verify_until, done, *log, runs)
        try:
            written = write(*log, runs)
        finally:
            done.set()
        tried = verifying.result()
    ages = [age for age in tried if age is not None]
    assert ages, f"none of {len(tried)} verifications succeeded"
    share = len(ages) / len(tried)
    met = verdict(max(ages), 5) if share >= 0.99 else "**no**"
    shown = (f"{len(tried):,}", f"{share:.1%}", duration(median(ages)), duration(max(ages)))
    return setup, rate(written), *shown, met


def report(scratch, options):
    inputs = [CATALOG]
    if options.records:
        inputs = generate.write_exports(options.records, scratch / "witnessed")[0]
    listed = kledger("digest", *inputs)
    runs = sorted({each["digest"] for each in listed if each["kind"] == "BenchmarkRun"})
    print_table(
        HEADINGS,
        (
            measure(setup, scratch / f"{setup[:3]}-{write.__name__}", write, inputs, runs)
            for setup in ("two processes", "one process")
            for write in (one_note_a_second, steady_load)
        ),
    )
