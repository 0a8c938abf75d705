"""Writes fictional exports of any size that are shaped like the real catalog.

    PYTHONPATH=tests/interop python3 tests/bench/generate.py RECORDS DIR

An export is the catalog many times over. Each copy renames the manifests that refer to nothing,
and recomputes every id, digest and key that follows. Protocols and environments stay shared.
"""

import functools
import hashlib
import itertools
import json
import random
import re
import subprocess
import sys
from pathlib import Path

from harness import CATALOG, manifests_in, run

COPIES_PER_FILE = 10
COPY = "@COPY@"  # Stands for the copy's number, as eight hex digits.
DIGEST = re.compile(r"(sha256:[0-9a-f]{64})")
UUID = re.compile(r"\b[0-9a-f]{8}((?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b")
RENAMED = {
    "OperationSpec": ("family",),
    "SoftwareProject": ("name",),
    "ModelRevision": ("model",),
    "ServingStackRevision": ("project", "name"),
    "ServingWorkload": ("dataset", "name"),
}


def canonical(value):
    """RFC 8785, for text whose keys are ASCII and whose fractions were read by `literal`."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return re.sub(r'"@NUMBER@([^"]*)"', r"\1", text)


def literal(number):
    """Keeps a fraction as JavaScript wrote it."""
    return f"@NUMBER@{number}"


def digest_of(text):
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def identity(manifest):
    return canonical({name: manifest[name] for name in ("apiVersion", "kind", "spec")})


def comparison_key(row, specs):
    spec = specs[row["runDigest"]]
    if timing := spec.get("timing"):
        metric = f"latency:{timing['primaryStatistic']}:ns"
    else:
        first = spec.get("measurements", [None])[0]
        metric = "{metric}:{statistic}:{unit}".format(**first) if first else "none"
    return {
        "v": 1,
        "operation": specs[spec["workloadDigest"]]["operationSpecDigest"],
        **{role: spec[f"{role}Digest"] for role in ("workload", "protocol", "environment")},
        "correctness": row["correctnessKey"],
        "metric": metric,
    }


def cohort_key(row, specs):
    spec = specs[row["runDigest"]]
    topology = {"acceleratorVendor": "unknown", "interconnect": "unspecified"} | spec["topology"]
    form = "{acceleratorVendor}/{acceleratorModel}/{acceleratorsPerNode}x{nodeCount}/{interconnect}"
    return {
        **{name: spec[name] for name in ("modelDigest", "workloadDigest", "qualityPolicy")},
        **{name: row[name] for name in ("protocolKey", "metricSetKey")},
        "tokenizer": specs[spec["modelDigest"]].get("tokenizer", {}).get("name"),
        "topologyKey": form.format(**topology),
    }


def rename(manifest):
    if path := RENAMED.get(manifest["kind"]):
        holder = functools.reduce(dict.get, path[:-1], manifest["spec"])
        holder[path[-1]] += f"-fictional-{COPY}"


class Catalog:
    """The catalog as templates: texts split at their digests."""

    def __init__(self):
        text = run("zstd", "-dc", CATALOG).stdout
        lines = [json.loads(line, parse_float=literal) for line in text.split("\n") if line]
        self.sources = {}  # From a real digest or key to the template of what hashes to it.
        self.rows = []  # A template, and the real digests and kinds of its manifests.
        specs, held = {}, {}
        for line in lines:
            held[id(line)] = {}
            for manifest in manifests_in(line["row"]):
                digest = digest_of(identity(manifest))
                rename(manifest)
                specs[digest], held[id(line)][digest] = manifest["spec"], manifest["kind"]
                self.sources[digest] = DIGEST.split(identity(manifest))
        keys = {
            "benchmark_runs": ("comparisonKey", comparison_key),
            "serving_runs": ("cohortKey", cohort_key),
        }
        for line in self._referents_first(lines):
            if line["table"] in keys:
                column, derive = keys[line["table"]]
                source = canonical(derive(line["row"], specs))
                self.sources[line["row"][column]] = DIGEST.split(source)
            row = f'{{"table":"{line["table"]}","row":{canonical(line["row"])}}}\n'
            self.rows.append((DIGEST.split(UUID.sub(rf"{COPY}\1", row)), held[id(line)]))

    @staticmethod
    def _referents_first(lines):
        """A shuffled order in which any prefix is a whole export, with the catalog's mix."""
        by_id = {line["row"]["id"]: line for line in lines if "id" in line["row"]}
        ordered = {}

        def place(line):
            if id(line) not in ordered:
                for column, value in line["row"].items():
                    if column.endswith("Id") and value in by_id:
                        place(by_id[value])
                ordered[id(line)] = line

        for line in random.Random(1).sample(lines, len(lines)):
            place(line)
        return ordered.values()

    def copy(self, number):
        """Yields each line of one copy, with the digests and kinds of its manifests."""
        mark = f"{number:08x}"

        def fill(template):
            parts = template.copy()
            parts[1::2] = map(recomputed, template[1::2])
            return "".join(parts).replace(COPY, mark)

        @functools.cache
        def recomputed(digest):
            return digest_of(fill(self.sources[digest])) if digest in self.sources else digest

        for template, manifests in self.rows:
            yield fill(template), {recomputed(digest): kind for digest, kind in manifests.items()}


the_catalog = functools.cache(Catalog)


def write_exports(records, folder):
    """Writes about that many distinct manifests. Returns the files and the runs' digests."""
    folder.mkdir(parents=True)
    files, kinds = [], {}
    while len(kinds) < records:
        first = len(files) * COPIES_PER_FILE
        files.append(folder / f"fictional-{len(files):03}.jsonl.zst")
        copies = map(the_catalog().copy, range(first, first + COPIES_PER_FILE))
        with subprocess.Popen(["zstd", "-q", "-o", files[-1]], stdin=subprocess.PIPE) as zstd:
            for line, manifests in itertools.chain.from_iterable(copies):
                zstd.stdin.write(line.encode())
                kinds.update(manifests)
                if len(kinds) >= records:
                    break
        assert zstd.returncode == 0
    return files, [digest for digest, kind in kinds.items() if kind == "BenchmarkRun"]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(*write_exports(int(sys.argv[1]), Path(sys.argv[2]))[0], sep="\n")
