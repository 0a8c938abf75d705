"""The comparisons with peers. Each function yields rows of the table."""

import ctypes
import ctypes.util
import itertools
import random
import shutil
import subprocess
import time

import generate
from harness import CATALOG, KLEDGER, Background, Ledger, get, kledger, nginx, run
from measure import (
    NO_QUOTAS,
    alternate,
    duration,
    post_attestations,
    rate,
    settle,
    timed,
    timed_closely,
    verdict,
    wrk,
)

HEADINGS = ("work", "kledger", "peer", "peer's", "ratio", "target", "met")
DURABLE_GIT = ("git", "-c", "core.fsync=committed,reference")


class Bench:
    """The input, a ledger of it that no row changes, and the options."""

    def __init__(self, scratch, options):
        self.scratch, self.turns, self.seconds = scratch, options.repeat, options.seconds
        self._numbers = itertools.count()
        self.inputs = [CATALOG]
        if options.records:
            self.inputs = generate.write_exports(options.records, self.new_path())[0]
        self.ledger = Ledger.create(self.new_path(), *self.inputs)
        listed = kledger("digest", *self.inputs)
        self.runs = sorted({each["digest"] for each in listed if each["kind"] == "BenchmarkRun"})

    def new_path(self):
        return self.scratch / f"work-{next(self._numbers)}"


def compare(work, ours, peer, theirs, bound, show=duration):
    at_least, ratio = show is rate, ours / theirs
    target = f"{'≥' if at_least else '≤'} {bound}"
    met = verdict(ratio, bound, at_least)
    return work, show(ours), peer, show(theirs), f"{ratio:.2f}", target, met


def fast_import_stream(repository):
    """One commit of a ledger's manifests, at the same paths."""
    git = ("git", "-C", repository)
    files = [
        line.split() for line in run(*git, "ls-tree", "-r", "main", "records").stdout.splitlines()
    ]
    names = "\n".join(name for _, _, name, _ in files).encode()
    # A canonical record has no line break.
    blobs = subprocess.check_output([*git, "cat-file", "--batch"], input=names).split(b"\n")[1::2]
    stream = [b"commit refs/heads/main\ncommitter bench <bench@example.org> 0 +0000\ndata 0\n"]
    for (*_, path), blob in zip(files, blobs, strict=True):
        if blob.startswith(b'{"apiVersion"'):
            stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(blob), blob))
    return stream


def importing(bench):
    stream, file = fast_import_stream(bench.ledger.repository), bench.new_path()
    file.write_bytes(b"".join(stream))

    def ours():
        empty = Ledger.create(bench.new_path())
        return timed(KLEDGER, "import", *bench.inputs, "--ledger", empty.folder)

    def theirs():
        run("git", "init", "--bare", empty := bench.new_path())
        with file.open() as blobs:
            return timed(*DURABLE_GIT, "-C", empty, "fast-import", "--quiet", stdin=blobs)

    mine, peer = alternate(bench.turns, ours, theirs)
    yield compare(f"import {len(stream) - 1:,} manifests", mine, "`git fast-import`", peer, 0.5)


def auditing(bench):
    repository, trust = bench.ledger.repository, bench.ledger.trust

    def ours():
        shutil.rmtree(bench.scratch / "cache", ignore_errors=True)
        return timed(KLEDGER, "audit", "--ledger", repository, "--trust", trust)

    mine, peer = alternate(
        bench.turns, ours, lambda: timed("git", "-C", repository, "fsck", "--strict")
    )
    yield compare("full audit, with no index", mine, "`git fsck --strict`", peer, 1.5)


def ed25519_rate(count=10_000):
    """Verifications a second by libsodium on one core, of a message as long as an attestation."""
    sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
    assert sodium.sodium_init() >= 0
    public, secret, signature = (ctypes.create_string_buffer(size) for size in (32, 64, 64))
    message = (bytes(480), ctypes.c_ulonglong(480))
    sodium.crypto_sign_keypair(public, secret)
    sodium.crypto_sign_detached(signature, None, *message, secret)
    start = time.perf_counter()
    for _ in range(count):
        assert sodium.crypto_sign_verify_detached(signature, *message, public) == 0
    return count / (time.perf_counter() - start)


def attesting(bench):
    def ours():
        ledger = Ledger.create(bench.new_path(), *bench.inputs)
        with ledger.serve(*NO_QUOTAS) as daemon:
            settle(daemon)
            most = 20_000 * bench.seconds
            result = post_attestations(daemon.url, bench.runs, 256, bench.seconds, most)
        assert int(ledger.file("checkpoint").splitlines()[1]) > result["count"]
        return result

    def theirs(age, seconds=bench.seconds):
        with Background(bench.new_path(), "tesserapeer", bench.new_path(), f"{age}ms") as peer:
            # Ten checkpoints a second answer 256 clients at most 2,560 times.
            return post_attestations(peer.wait_for_url(), bench.runs, 256, seconds, 4000 * seconds)

    # Each batch restarts Tessera's 100 ms timer, so it is fastest when a batch lands just as a
    # checkpoint falls due. The age that does so depends on the disk.
    age = max((5, 88, 92, 96, 100), key=lambda age: theirs(age, seconds=1)["rate"])
    mine, peer, one_core = alternate(bench.turns, ours, lambda: theirs(age), ed25519_rate)
    tessera = f"Tessera, POSIX, {age} ms batches"
    work = "durable attestations, 256 clients"
    yield compare(work, mine["rate"], tessera, peer["rate"], 2, rate)
    yield compare("their p99", mine["p99"], tessera, peer["p99"], 1)
    yield compare("their p99", mine["p99"], "a fixed limit", 0.1, 1)
    yield compare(work, mine["rate"], "Ed25519 verifications, one core", one_core, 0.4, rate)


def proving(bench):
    site, scratch = bench.new_path(), bench.new_path()
    scratch.mkdir()
    paths = [f"/v1/records/{digest}/proof" for digest in bench.runs]
    with bench.ledger.serve() as daemon:
        for path in paths:
            file = site / path[1:]
            file.parent.mkdir(parents=True)
            file.write_bytes(get(daemon.url + path))
        settle(daemon)
        with nginx(site, scratch, open_files=len(paths)) as static:
            mine, peer = alternate(
                bench.turns,
                lambda: wrk(daemon.url, paths, 64, bench.seconds, scratch),
                lambda: wrk(static, paths, 64, bench.seconds, scratch),
            )
    work = f"proof bundles of {len(paths):,} runs, at random"
    yield compare(work, mine["rate"], "nginx, static files", peer["rate"], 0.5, rate)


def verifying(bench):
    ledger, digest = bench.ledger, random.Random(1).choice(bench.runs)
    key, proof, envelope = (bench.new_path() for _ in range(3))
    kledger("keygen", key)
    ledger("prove", digest, "-o", proof)
    signed = ("--type", "reproduced", "--note", "Fictional", "--key", key)
    ledger("attest", digest, *signed, "-o", envelope)
    cosign = (
        *("cosign", "verify-blob-attestation", "--offline", "--insecure-ignore-tlog"),
        *("--new-bundle-format=false", "--key", f"{key}.pub", "--signature", envelope),
        *("--type", "urn:kledger:attestation:v1", "--digestAlg", "sha256"),
        *("--digest", digest.removeprefix("sha256:")),
    )
    mine, peer = alternate(
        bench.turns,
        lambda: timed_closely(bench.new_path(), KLEDGER, "verify", proof, "--trust", ledger.trust),
        lambda: timed_closely(bench.new_path(), *cosign),
    )
    yield compare("verify one proof offline", mine, "`cosign verify-blob-attestation`", peer, 0.2)


def mirroring(bench):
    with bench.ledger.serve() as daemon:
        settle(daemon)
        trust, remote = bench.ledger.trust, f"{daemon.url}/ledger.git"
        mine, peer = alternate(
            bench.turns,
            lambda: timed(KLEDGER, "mirror", daemon.url, bench.new_path(), "--trust", trust),
            lambda: timed(*DURABLE_GIT, "clone", "--bare", remote, bench.new_path()),
        )
    yield compare("mirror from nothing, with its audit", mine, "`git clone --bare`", peer, 2)


ROWS = {
    "import": importing,
    "audit": auditing,
    "attest": attesting,
    "proofs": proving,
    "verify": verifying,
    "mirror": mirroring,
}
