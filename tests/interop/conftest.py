"""Ledgers and data that several tests share."""

import json
import os

import pytest

import harness
from harness import Ledger


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    harness.isolate(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def _no_remembered_checkpoints(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def data():
    if not harness.CATALOG.exists():
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing(f"no reference data in {harness.DATA}; set KLEDGER_TEST_DATA")
    return harness.DATA


@pytest.fixture(scope="session")
def pages(data):
    return sorted((data / "pages").glob("*.txt"))


@pytest.fixture(scope="session")
def runs(data):
    """The digests of the five pages' runs."""
    expected = json.loads((data / "expected.json").read_text())
    return [page["digest"] for page in expected["pages"].values()]


@pytest.fixture
def ledger(tmp_path, pages):
    """A new ledger of the five pages."""
    return Ledger.create(tmp_path / "ledger", *pages)


@pytest.fixture
def key(tmp_path):
    harness.kledger("keygen", tmp_path / "submitter.key")
    return tmp_path / "submitter.key"


@pytest.fixture(scope="session")
def catalog_ledger(tmp_path_factory, data):
    return Ledger.create(tmp_path_factory.mktemp("catalog") / "ledger", harness.CATALOG)


@pytest.fixture(scope="session")
def catalog_url(catalog_ledger):
    with catalog_ledger.serve() as daemon:
        yield daemon.url
