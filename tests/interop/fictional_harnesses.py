"""Small fictional problem folders in the shape of each real harness's, with runs of them.

Each harness was changed after its runs were observed, and then measures 50% more. So only the
harness as it was gives a rerun that agrees. `fictional_harnesses.py FOLDER` writes them all.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from fictional import PROTOCOL, benchmark_run, digest, digest_of, manifest, write

CARD = "NVIDIA H100 80GB HBM3"
HARDWARE = {"vendor": "nvidia", "product": "NVIDIA H100", "architecture": "sm_90"}
HARDWARE["formFactor"] = "80GB HBM3"
MACHINE = manifest("ExecutionEnvironment", "h100", {"hardware": HARDWARE, "software": {}})
OPERATION = manifest(
    "OperationSpec",
    "sum",
    {
        "family": "sum",
        "axes": {"n": {"role": "variable", "type": "integer"}},
        "inputs": [{"name": "x", "tensor": {"shape": ["n"], "dtype": "fp32"}}],
        "outputs": [{"name": "y", "scalar": {"dtype": "fp32"}}],
        "semantics": {"mutation": "none", "determinism": "unspecified"},
    },
)
SIZES = (8, 16, 32)
KERNEL = b"# A fictional kernel.\nis_right = True\n"

# The real one has had the key `problems` twice.
COMPETITION = """name: Fictional
problems:
  - directory: fictional/sum_py # a comment
    name: fictional-sum
problems:
  - directory: fictional/other
    name: other
"""
TASK = """files:
  - {"name": "submission.py", "source": "@SUBMISSION@"}
  - {"name": "eval.py", "source": "../eval_better.py"}
config:
  main: "eval.py"
ranking_by: "geom"
tests:
  - {"N": 2, "masked": True, "groups": [1, 2], "distribution": "normal"}
benchmarks:
""" + "".join(
    f'  - {{"N": {n}, "masked": True, "groups": [1, 2], "distribution": "normal"}}\n' for n in SIZES
)
EVAL = """import os, sys, submission
log = os.fdopen(int(os.environ["POPCORN_FD"]), "w")
kind = "test" if sys.argv[1] == "test" else "benchmark"
cases = open(sys.argv[2]).read().splitlines()
print("check: fail, says the kernel's own noise")
print(f"{kind}-count: {len(cases)}", file=log)
for number, case in enumerate(cases):
    assert {"masked: True", "groups: [1, 2]", "distribution: normal"} < set(case.split("; "))
    print(f"{kind}.{number}.spec: {case}", file=log)
    if kind == "benchmark" and not submission.is_right:
        print(f"{kind}.{number}.status: fail\\n{kind}.{number}.error: mismatch found!", file=log)
        print("check: fail", file=log)
        sys.exit()
    print(f"{kind}.{number}.mean: {SCALE * 100000}", file=log)
print("check: pass", file=log)
"""
TRACE = """import datetime, json, pathlib, sys
def traces(workloads, solution):
    name = json.loads(solution.read_text())["name"]
    for line in workloads.read_text().splitlines():
        evaluation = {"status": "PASSED", "environment": {"hardware": "CARD"},
            "timestamp": datetime.datetime.now().isoformat(),
            "performance": {"latency_ms": SCALE * 0.1}}
        yield json.dumps(json.loads(line) | {"solution": name, "evaluation": evaluation}) + "\\n"
""".replace("CARD", CARD)
FLASHINFER = f"""{TRACE}
def cli():
    top = pathlib.Path(sys.argv[sys.argv.index("--local") + 1])
    assert (top / "blob/inputs.safetensors").read_text()
    assert (top / "definitions/reduce/sum.json").read_text() == "1"
    lines = traces(*top.glob("workloads/*/*.jsonl"), *top.glob("solutions/**/*.json"))
    (top / "traces/sum.jsonl").write_text("".join(lines))
"""
SOL_EXECBENCH = f"""{TRACE}
def cli():
    problem, _, solution, _ = map(pathlib.Path, sys.argv[1:])
    print(*traces(problem / "workload.jsonl", solution), sep="")
"""
LIGER_HEADINGS = (
    "kernel_name,kernel_provider,kernel_operation_mode,metric_name,metric_unit,x_name,x_value,"
    "y_value_50,extra_benchmark_config_str,gpu_name,timestamp,liger_version\n"
)
LIGER_UTILS = f"""import csv, importlib.metadata, itertools, json, liger_kernel
import triton.testing
def run_benchmarks(kernel_name, metric_name, x_name, **each):
    with open("benchmark/data/all_benchmark_data.csv", "w", newline="") as file:
        file.write({LIGER_HEADINGS!r})
        for provider, mode, x, config in itertools.product(*each.values()):
            csv.writer(file).writerow([kernel_name, provider, mode, metric_name, "ms", x_name, x,
                triton.testing.do_bench(lambda: liger_kernel.launch(provider)),
                json.dumps(config), "{CARD}", "2026-10-01 00:00:00",
                importlib.metadata.version("liger-kernel")])
"""
LIGER_SCRIPT = """from utils import run_benchmarks
if __name__ == "__main__":
    for metric in ("memory", "speed"):
        run_benchmarks(kernel_name="sum", metric_name=metric, x_name="T",
            kernel_providers=["liger", "torch"], kernel_operation_modes=["forward", "full"],
            x_values=[64], extra_benchmark_configs=[{"B": 3}])
"""
LIGER_MS = {"liger": 0.1, "torch": 0.4}
LIGER_KERNEL = f"""import os, torch
def launch(provider):
    torch.launched.append({LIGER_MS}[provider] * SCALE * float(os.getenv("SLOW_CARD", 1)))
"""
TRITON_TESTING = """import os, torch
def do_bench(fn):
    fn()
    return torch.launched.pop() + float(os.getenv("HOST_MS", 0))
"""
TORCH = """from contextlib import nullcontext
from types import SimpleNamespace as Some
launched = []
def events():
    return [Some(device_type=1, time_range=Some(elapsed_us=(1e3 * t).__pos__)) for t in launched]
profiler = Some(ProfilerActivity=Some(CUDA=1), profile=lambda **_: nullcontext(Some(events=events)))
autograd = Some(DeviceType=Some(CUDA=1))
cuda = Some(synchronize=lambda: None)
"""


def liger_row(provider, ms, x=8, stamp="2026-08-01 12:00:00", release="0.1.0", mode="forward"):
    return f'sum,{provider},{mode},speed,ms,T,{x},{ms},"{{""B"": 1}}",{CARD},{stamp},{release}\n'


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def clone(folder, files, first_on="2026-07-01"):
    """Commits `files` with a SCALE of 1, and again in September with 1.5. Returns the first."""
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    for day, scale in ((first_on, "1"), ("2026-09-15", "1.5")):
        put(folder, {name: text.replace("SCALE", scale) for name, text in files.items()})
        git = ["git", "-C", folder, "-c", "user.name=Fictional", "-c", "user.email=f@example.org"]
        dated = os.environ | {"GIT_COMMITTER_DATE": f"{day}T00:00:00Z"}
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "--quiet", "-m", day], check=True, env=dated)
    return subprocess.check_output([*git, "rev-parse", "HEAD~"], text=True).strip()


def case(n):
    spec = {"axes": {"n": n}, "tensors": {}, "correctness": {"comparator": "close"}}
    return manifest("WorkloadCase", "case", spec | {"operationSpecDigest": digest_of(OPERATION)})


SUITE = manifest(
    "WorkloadSuite",
    "suite",
    {
        "operationSpecDigest": digest_of(OPERATION),
        "cases": [{"externalId": str(i), "axes": {"n": n}} for i, n in enumerate(SIZES)],
        "correctness": {"comparator": "close"},
        "aggregation": {"metric": "latency", "statistic": "geomean"},
    },
)


def implementation(version, code=None):
    spec = {
        "projectRevision": {"version": version},
        "operation": {"specDigest": digest_of(OPERATION)},
        "callable": {"language": "python"},
        "support": {"hardwareArchitectures": [], "dtypes": []},
        "licensing": {},
    }
    source = {"source": {"contentDigest": digest(code), "fileName": "mine.py"}} if code else {}
    refs = [{"url": "https://example.org/fictional-dataset"}]
    return manifest("ImplementationRevision", "k", spec | source, title="fast", sourceRefs=refs)


class Leaderboards:
    """`runs` has the digests of each harness's runs, and `manifests` is a file to import."""

    def __init__(self, folder, kernel=KERNEL):
        self.folder, self.runs, self.all = folder, {}, [OPERATION, PROTOCOL, MACHINE]
        self.bin = folder / "bin"
        put(self.bin, {"nvidia-smi": f"#!/bin/sh\necho '{CARD}, 580.00'\n"})
        (self.bin / "nvidia-smi").chmod(0o755)
        self._kernelbot(kernel)
        self._traces()
        self._liger()
        self.manifests = write(folder / "manifests.jsonl", *self.all)

    def _add(self, harness, kernel, workload, native, ns=100_000, statistic="mean", **metadata):
        run = benchmark_run(
            ns,
            implementationDigest=digest_of(kernel),
            workloadDigest=digest_of(workload),
            environmentDigest=digest_of(MACHINE),
            timing={"primaryStatistic": statistic, "latencyNs": {statistic: ns}},
            sourceNative=native,
        )
        run["metadata"] |= metadata
        self.all += [kernel, workload, run]
        self.runs.setdefault(harness, []).append(digest_of(run))

    def _kernelbot(self, kernel):
        files = {
            "problems/fictional.yaml": COMPETITION,
            "problems/fictional/sum_py/task.yml": TASK,
            "problems/fictional/eval_better.py": EVAL,
        }
        clone(self.folder / "reference-kernels", files)
        put(self.folder, {"sources/any-name.py": kernel.decode()})
        for number, workload in enumerate([*map(case, SIZES), SUITE]):
            native = {"source": "gpumode-kernelbot", "benchmark": f"fictional-sum/{number}"}
            self._add("kernelbot", implementation("kernelbot", kernel), workload, native)

    def _traces(self):
        workloads = "".join(
            json.dumps({"definition": "sum", "workload": {"uuid": f"{n:08}", "axes": {"N": n}}})
            + "\n"
            for n in SIZES
        )
        sources = [{"path": "a.py", "content": ""}, {"path": "main.py", "content": "# Fictional"}]
        spec = {"entry_point": "main.py::run"}
        solution = json.dumps(
            {"name": "fast", "definition": "sum", "spec": spec, "sources": sources}
        )
        dataset = {
            "definitions/reduce/sum.json": "SCALE",
            "workloads/reduce/sum.jsonl": workloads,
            "solutions/baseline/reduce/sum/fast.json": solution,
            "traces/old.jsonl": "These are never read.",
            "blob/inputs.safetensors": "Fictional inputs",
        }
        pinned = clone(self.folder / "flashinfer-trace", dataset)
        clone(self.folder / "flashinfer-bench", {"flashinfer_bench/cli/main.py": FLASHINFER})
        kernel = implementation("flashinfer", b"# Fictional")
        kernel["spec"]["projectRevision"]["commit"] = pinned
        for n in SIZES:
            native = {"source": "flashinfer-bench", "benchmark": "sum"}
            self._add("flashinfer", kernel, case(n), native, name=f"fictional-{n:08}")

        clone(self.folder / "SOL-ExecBench", {"src/sol_execbench/cli.py": SOL_EXECBENCH})
        put(self.folder, {"SOL-ExecBench/data/benchmark/L1/001_sum/workload.jsonl": workloads})
        put(self.folder, {"solutions/1234.json": solution})
        native = {"source": "sol-execbench", "benchmark": "001_sum", "externalId": "1234"}
        self._add("sol-execbench", implementation("sol"), SUITE, native)

    def _liger(self):
        rows = "".join(liger_row(provider, ms) for provider, ms in LIGER_MS.items())
        files = {
            "src/liger_kernel/__init__.py": LIGER_KERNEL,
            "src/triton/__init__.py": "",
            "src/triton/testing.py": TRITON_TESTING,
            "src/torch.py": TORCH,
            "benchmark/scripts/utils.py": LIGER_UTILS,
            "benchmark/scripts/benchmark_sums.py": LIGER_SCRIPT,
            "benchmark/data/all_benchmark_data.csv": LIGER_HEADINGS + rows,
        }
        clone(self.folder / "Liger-Kernel", files, first_on="2026-08-20")
        for provider, ms in LIGER_MS.items():
            native = {"source": "liger-kernel-bench", "externalId": f"sum/forward/{provider}/h100"}
            labels = {"liger_version": "0.1.0"}
            ns = round(ms * 1e6)
            self._add("liger", implementation("same"), case(8), native, ns, "median", labels=labels)


if __name__ == "__main__":
    made = Leaderboards(Path(sys.argv[1]))
    print(json.dumps(made.runs))
