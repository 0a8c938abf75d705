"""Runs one of Liger-Kernel's benchmark scripts for one row of its table, and prints that row.

A script measures every provider, pass and size, and some no longer list a size that they once
did. It hands all of them to `run_benchmarks`, so they are narrowed there.

Triton's timer also counts the time for which the GPU waits for Python. That depends on the host,
which a run does not name. So a miss is printed only if the kernels alone miss too.
"""

import csv
import importlib
import json
import os
import runpy
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

MISS = 1.05
PROFILED_CALLS = 10

script, kernel, provider, mode, x_name, x, config, runs_ms = sys.argv[1:]
table = Path("benchmark/data/all_benchmark_data.csv")
table.parent.mkdir(exist_ok=True)
result = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
sys.path.insert(0, str(Path(script).parent.resolve()))
utils: Any = importlib.import_module("utils")
run_all = utils.run_benchmarks
timed: list[tuple[Callable[[], object], Iterable[Any]]] = []


def restored(value: object) -> object:
    """The table spells a dtype as text."""
    if isinstance(value, str) and value.startswith("torch."):
        return getattr(importlib.import_module("torch"), value.removeprefix("torch."))
    return value


def note_what_is_timed(testing: Any) -> None:
    do_bench = testing.do_bench

    def noting(fn: Callable[[], object], *arguments: Any, **options: Any) -> Any:
        timed.append((fn, options.get("grad_to_none") or ()))
        return do_bench(fn, *arguments, **options)

    testing.do_bench = noting


def ms_in_kernels(call: Callable[[], object], tensors_to_reset: Iterable[Any]) -> float:
    torch = importlib.import_module("torch")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(PROFILED_CALLS):
            for tensor in tensors_to_reset:
                tensor.grad = None
            call()
        torch.cuda.synchronize()
    on_gpu = (e for e in profile.events() if e.device_type == torch.autograd.DeviceType.CUDA)
    return float(sum(event.time_range.elapsed_us() for event in on_gpu)) / PROFILED_CALLS / 1000


def require_kernels_fault(ms: float) -> None:
    most = MISS * float(runs_ms)
    if ms > most and timed and (busy := ms_in_kernels(*timed[-1])) <= most:
        sys.exit(
            f"it took {ms:.3g} ms against the run's {float(runs_ms):.3g}, but its kernels took only"
            f" {busy:.3g}, so the GPU was waiting for this host"
        )


def run_one(**given: Any) -> None:
    if (given["kernel_name"], given["metric_name"], given["x_name"]) != (kernel, "speed", x_name):
        return
    given["kernel_providers"] = [provider]
    given["kernel_operation_modes"] = [mode]
    given["x_values"] = [json.loads(x)]
    given["extra_benchmark_configs"] = [{k: restored(v) for k, v in json.loads(config).items()}]
    if testing := sys.modules.get("triton.testing"):
        note_what_is_timed(testing)
    run_all(**given)
    sys.exit(0)


utils.run_benchmarks = run_one
sys.argv = [script]
try:
    runpy.run_path(script, run_name="__main__")
except SystemExit as end:
    if end.code:
        raise
with table.open(newline="") as file, result:
    rows = csv.DictReader(file)
    writer = csv.DictWriter(result, rows.fieldnames or [], lineterminator="\n")
    writer.writeheader()
    for row in rows:
        settings = json.loads(row["extra_benchmark_config_str"])
        if (row["x_name"], row["x_value"], settings) == (x_name, x, json.loads(config)):
            require_kernels_fault(float(row["y_value_50"]))
            writer.writerow(row)
