import pytest

import harness
from outputs import Comparer
from shell import SAMPLES


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    harness.isolate(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def comparer(tmp_path_factory):
    """The samples' dates and digests are the same on every run, so a page must have them right."""
    files = [SAMPLES / "five-real-runs.jsonl", SAMPLES / "fictional-run.yaml"]
    ledger = tmp_path_factory.mktemp("samples") / "ledger"
    harness.kledger("init", ledger, "--origin", harness.ORIGIN)
    harness.kledger("import", *files, "--ledger", ledger)
    digests = [run["digest"] for run in harness.kledger("list", "--ledger", ledger)]
    return Comparer("\n".join([*digests, *(file.read_text() for file in files)]))
