"""Our RFC 8785 form is that of npm's `canonicalize`, which KernelIndex uses."""

import json
import math
import os
import random
import struct
from pathlib import Path

from harness import CATALOG, catalog_rows, kledger, manifests_in, run

SEED = 8785
# Escapes, the edges of each UTF-8 length, and what sorts differently in UTF-16 than in UTF-8.
AWKWARD = '"\\/\b\f\n\r\t\x01\x1f\x7f\x80\u07ff\u0800\u2028\u2029\u0301\ud7ff\ue000\ufeff\uffff'
PLANES = [(0x01, 0x7F), (0x20, 0x7E), (0x80, 0xD7FF), (0xE000, 0xFFFF), (0x10000, 0x10FFFF)]
EDGES = [0.0, -0.0, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 2**53, -(2**53)]


def npm_digests(lines):
    script = Path(os.environ["NODE_SCRIPTS"]) / "digests.js"
    return run("node", script, input="\n".join(lines)).stdout.split()


def random_text(rng):
    return "".join(
        rng.choice(AWKWARD) if rng.random() < 0.3 else chr(rng.randint(*rng.choice(PLANES)))
        for _ in range(rng.choice((0, 1, 1, 2, 3, 8, 40)))
    )


def random_number(rng):
    match rng.randrange(5):
        case 0:
            (number,) = struct.unpack("d", rng.randbytes(8))
            return number if math.isfinite(number) else rng.choice(EDGES)
        case 1:
            return rng.randint(-(2**53), 2**53) >> rng.randrange(54)
        case 2:  # Around the powers of ten, where the notation changes.
            power = float(f"1e{rng.randint(-9, 23)}")
            return math.nextafter(power, rng.choice((0, power, math.inf)))
        case 3:
            return float(f"{rng.randint(-99999, 99999)}e{rng.randint(-12, 22)}")
    return rng.choice(EDGES)


def random_value(rng, depth=3):
    match rng.randrange(7 if depth else 5):
        case 0:
            return rng.choice((None, True, False))
        case 1 | 2:
            return random_number(rng)
        case 3 | 4:
            return random_text(rng)
        case 5:
            return [random_value(rng, depth - 1) for _ in range(rng.randrange(5))]
    return {random_text(rng): random_value(rng, depth - 1) for _ in range(rng.randrange(6))}


def test_the_whole_catalog(data):
    manifests = {json.dumps(each) for _, row in catalog_rows() for each in manifests_in(row)}
    theirs = set(npm_digests(manifests))
    assert len(theirs) == json.loads((data / "expected.json").read_text())["catalog"]["manifests"]
    assert {each["digest"] for each in kledger("digest", CATALOG)} == theirs


def test_random_values(tmp_path):
    rng = random.Random(SEED)
    lines = [
        json.dumps(
            {
                "spec": {"value": random_value(rng), "name": f"Fictional {number}"},
                "metadata": {"name": "fictional"},
                "kind": "SoftwareProject",
                "apiVersion": "kernelindex.dev/v1alpha1",
            },
            ensure_ascii=rng.random() < 0.5,
        )
        for number in range(100_000)
    ]
    file = tmp_path / "values.jsonl"
    file.write_text("\n".join(lines), encoding="utf-8")
    ours = [each["digest"] for each in kledger("digest", file)]
    compared = zip(lines, ours, npm_digests(lines), strict=True)
    assert [line for line, mine, theirs in compared if mine != theirs][:5] == []
