"""A lab reaches a logged rerun from each harness's clone or dataset, with no glue."""

import json
import os

import pytest
from fictional import write
from fictional_harnesses import CARD, LIGER_HEADINGS, Leaderboards, liger_row

from harness import KLEDGER, ROOT, Ledger, kledger, run

FLAGS = {
    "kernelbot": "--problems reference-kernels --sources sources",
    "flashinfer": "--problems flashinfer-trace --problems flashinfer-bench",
    "sol-execbench": "--problems SOL-ExecBench --sources solutions",
    "liger": "--problems Liger-Kernel",
}


class Lab:
    def __init__(self, folder, monkeypatch, **options):
        self.boards = Leaderboards(folder, **options)
        self.runs = self.boards.runs
        self.ledger = Ledger.create(folder / "ledger", self.boards.manifests)
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PATH", f"{self.boards.bin}:{os.environ['PATH']}")
        kledger("keygen", "lab.key")
        lab = ("--organization", "Fictional lab", "--host", "a", "--hardware", "NVIDIA H100")
        self.ledger("policy", "add-key", "lab.key.pub", "--name", "A", "--role", "runner", *lab)

    def __call__(self, words, expect=0):
        words = ("--ledger", self.ledger.folder, *words.split(), "--key", "lab.key")
        return run(KLEDGER, "--json", *words, expect=expect)

    def work(self, harness, flags="--until-idle", expect=0):
        return self(f"worker --hardware H100 --harness {harness} {FLAGS[harness]} {flags}", expect)

    def reruns(self, digest):
        return self.ledger("show", digest)["reruns"]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    return Lab(tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("harness", "starts", "is_checked"),
    [
        ("kernelbot", 1, True),
        ("flashinfer", 1, True),
        ("sol-execbench", 1, False),
        ("liger", 2, False),
    ],
)
def test_a_worker_runs_each_suite_once_with_the_harness_as_it_was(lab, harness, starts, is_checked):
    assert lab.work(harness).stderr.count("is running") == starts
    clone = FLAGS[harness].split("--problems ")[-1].split()[0]
    first = run("git", "-C", clone, "rev-parse", "HEAD~").stdout.strip()
    for digest in lab.runs[harness]:
        [rerun] = lab.reruns(digest)
        assert (rerun["stance"], rerun["sourceChecked"]) == ("agrees", is_checked)
        result = lab.ledger("show", rerun["result"])
        assert result["manifest"]["spec"]["evidence"]["harness"]["commit"] == first
        assert result["metadata"]["labels"]["card"] == CARD
        environment = result["references"]["environment"]["spec"]
        assert environment["software"]["driver"] == "580.00"
        assert environment["hardware"]["formFactor"] == "SXM"
    others = {each for name, runs in lab.runs.items() if name != harness for each in runs}
    assert [each for each in others if lab.reruns(each)] == []


@pytest.mark.parametrize("harness", FLAGS)
def test_one_run_is_rerun_by_hand(lab, harness):
    done = lab(f"rerun {lab.runs[harness][-1]} --harness {harness} {FLAGS[harness]}")
    assert json.loads(done.stdout)["evidence"] == "verified"


def test_a_wrong_first_case_counts_against_every_run_of_its_suite(tmp_path, monkeypatch):
    lab = Lab(tmp_path, monkeypatch, kernel=b"is_right = False\n")
    assert lab.work("kernelbot").stderr.count("is running") == 3
    for digest in lab.runs["kernelbot"]:
        assert [each["status"] for each in lab.reruns(digest)] == ["incorrect_numerical"] * 3


def test_a_miss_is_measured_three_times(lab):
    digest = lab.runs["flashinfer"][0]
    # The installed harness is today's, which measures more.
    flags = "--problems flashinfer-trace --read flashinfer-bench"
    variable = f"--env PYTHONPATH={os.getcwd()}/flashinfer-bench"
    answer = json.loads(lab(f"rerun {digest} --harness flashinfer {flags} {variable}").stdout)
    assert [each["stance"] for each in (answer, *answer["repeats"])] == ["disagrees"] * 3
    assert len(lab.reruns(digest)) == 3


def test_a_liger_miss_counts_only_if_the_kernels_alone_miss(lab):
    digest = lab.runs["liger"][0]
    rerun = f"rerun {digest} --harness liger {FLAGS['liger']} --env HOST_MS=0.3"
    assert "0.4 ms against the run's 0.1, but its kernels took only 0.1" in lab(rerun, 1).stderr
    assert lab.reruns(digest) == []
    lab(f"{rerun} --env SLOW_CARD=2")
    assert [each["stance"] for each in lab.reruns(digest)] == ["disagrees"] * 3


def test_an_outcome_from_a_real_gpu_verifies_its_run(lab, data):
    lab.ledger("import", data / "kernelindex/liger.jsonl.zst")
    outcome = ROOT / "tests/data/h100/layer-norm.outcome.json"
    answer = json.loads(lab(f"rerun sha256:839250bca175 --result {outcome}").stdout)
    assert (answer["stance"], answer["evidence"]) == ("agrees", "verified")


def test_a_slow_card_stops_the_worker_before_it_doubts_every_run(lab):
    done = lab.work("liger", "--until-idle --env SLOW_CARD=2 --max-broken 1", 1)
    assert "1 job in a row did not agree" in done.stderr
    assert sorted(len(lab.reruns(digest)) for digest in lab.runs["liger"]) == [0, 3]


def test_a_crash_is_named_by_its_exception_and_not_by_the_advice_after_it(lab, tmp_path):
    write(tmp_path / "crash.py", b"raise OSError('CUDA error: out of memory\\nFor debugging, ...')")
    words = ("rerun", lab.runs["liger"][0], "--ledger", lab.ledger.folder, "--key", "lab.key")
    done = run(KLEDGER, *words, "--", "python3", "crash.py", expect=1)
    assert "no result: OSError: CUDA error: out of memory. " in done.stderr


def test_code_with_another_digest_is_never_run_or_called_checked(lab, tmp_path):
    rerun = f"rerun {lab.runs['kernelbot'][0]}"
    write(tmp_path / "other.py", b"# Other code.\n")
    harness = "--harness kernelbot --problems reference-kernels"
    assert "DIGEST_MISMATCH" in lab(f"{rerun} {harness} --source other.py", 1).stderr
    assert "from https://example.org/fictional-dataset" in lab(f"{rerun} {harness}", 1).stderr
    for serial, (flags, is_checked) in enumerate(
        [("", False), ("--source sources/any-name.py", True)]
    ):
        write(tmp_path / "result", {"value": 100_000 + serial})
        done = lab(f"{rerun} --result result --hardware NVIDIA_H100 {flags}")
        assert json.loads(done.stdout)["sourceChecked"] is is_checked

    solution = tmp_path / "flashinfer-trace/solutions/baseline/reduce/sum/fast.json"
    solution.write_text(solution.read_text().replace("# Fictional", "# Changed"))
    flags = f"--harness flashinfer {FLAGS['flashinfer']}"
    assert "source digest" in lab(f"rerun {lab.runs['flashinfer'][0]} {flags}", 1).stderr


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (liger_row("torch", 0.1, stamp="now"), "none of these rows"),
        (liger_row("liger", 0.1, stamp="now", mode="full"), "none of these rows"),
        (liger_row("liger", 0.1, stamp="now", x=16), "none of these rows"),
        (liger_row("liger", 0.1, stamp="now", release="0.2.0"), "of the release"),
        (liger_row("liger", 0.1), "the run's own row"),
        (liger_row("liger", 0.1, stamp="now") * 2, "several rows"),
        (liger_row("torch", 0.4, stamp="now") + liger_row("liger", 0.1, stamp="now"), None),
    ],
)
def test_a_liger_row_must_be_of_the_provider_pass_size_and_release(lab, tmp_path, rows, cause):
    write(tmp_path / "rows.csv", (LIGER_HEADINGS + rows).replace("\n", "\r\n").encode())
    words = f"rerun {lab.runs['liger'][0]} --result rows.csv --hardware NVIDIA_H100"
    done = lab(words, 1 if cause else 0)
    assert cause in done.stderr if cause else json.loads(done.stdout)["counts"]


def test_a_check_names_all_that_is_missing_and_runs_nothing(lab, tmp_path):
    def check(flags=""):
        found = json.loads(lab.work("kernelbot", f"--check {flags}", None).stdout)
        lacking = [each["name"] for each in found["checks"] if not each["ok"]]
        assert found["ok"] == (not lacking)
        return lacking, found["possible"]

    assert check() == (["harness"], 4)
    write(tmp_path / "bin/torch.py", b"")
    with_torch = f"--env PYTHONPATH={tmp_path}/bin"
    assert check(with_torch) == ([], 4)
    (tmp_path / "sources/any-name.py").unlink()
    write(tmp_path / "bin/nvidia-smi", b"#!/bin/sh\necho 'NVIDIA L4, 580.00'\n")
    assert check(with_torch) == (["GPU", "sources"], 0)
    assert lab.reruns(lab.runs["kernelbot"][0]) == []


def test_a_kernel_sees_nothing_of_the_working_folder(tmp_path, monkeypatch):
    kernel = f"import os\nis_right = not os.path.exists('{tmp_path}/manifests.jsonl')\n".encode()
    lab = Lab(tmp_path, monkeypatch, kernel=kernel)
    done = lab(f"rerun {lab.runs['kernelbot'][0]} --harness kernelbot {FLAGS['kernelbot']}")
    assert json.loads(done.stdout)["counts"]


def test_what_would_accuse_a_run_falsely_is_not_run(lab, tmp_path):
    def refusal(harness, status=1):
        return lab(
            f"rerun {lab.runs[harness][0]} --harness {harness} {FLAGS[harness]}", status
        ).stderr

    write(tmp_path / "solutions/1234.json", {"name": "fast", "definition": "another"})
    assert "`definition`" in refusal("sol-execbench")
    write(
        tmp_path / "flashinfer-trace/workloads/reduce/sum.jsonl", {"workload": {"axes": {"N": 9}}}
    )
    assert "no workload" in refusal("flashinfer")
    for card, cause in (("H100 40GB HBM3", "not the run's card"), ("H100 Ti", "this machine has")):
        write(tmp_path / "bin/nvidia-smi", f"#!/bin/sh\necho 'NVIDIA {card}, 1'\n".encode())
        assert cause in refusal("liger")


def test_a_clone_without_its_history_is_refused(lab, tmp_path):
    run("git", "clone", "--depth=1", f"file://{tmp_path}/Liger-Kernel", "shallow")
    rerun = f"rerun {lab.runs['liger'][0]} --harness liger --problems"
    assert "--unshallow" in lab(f"{rerun} shallow", 2).stderr
    assert "linkedin/Liger-Kernel" in lab(f"{rerun} reference-kernels", 2).stderr


@pytest.mark.parametrize("search", [(), ("--search", "fictional")])
def test_has_source_lists_only_what_the_ledger_holds(lab, search):
    assert len(lab.ledger("list", "--names-source", *search)) == 7
    assert lab.ledger("list", "--has-source", *search) == []
    lab.ledger("import", "--artifact", "sources/any-name.py")
    held = {row["digest"] for row in lab.ledger("list", "--has-source", *search)}
    assert held == set(lab.runs["kernelbot"])
