"""Go's transparency-log clients read the daemon's checkpoint, tiles and proofs."""

import json

from harness import Ledger, get, run


def size_of(url):
    return int(get(f"{url}/checkpoint").splitlines()[1])


def test_sumdb_rebuilds_the_root_and_the_proofs(catalog_ledger, catalog_url):
    checked = json.loads(run("checkproofs", catalog_url, catalog_ledger.log_key()).stdout)
    assert checked["size"] == size_of(catalog_url)
    assert checked["inclusions"] > 100
    assert checked["consistencies"] > 300


def test_sumdb_refuses_the_checkpoint_under_another_key(catalog_url, tmp_path):
    other = Ledger.create(tmp_path / "other")
    refused = run("checkproofs", catalog_url, other.log_key(), expect=1)
    assert "no verifiable signatures" in refused.stderr


def test_torchwood_reads_the_whole_log(catalog_ledger, catalog_url, data):
    lines = run("readlog", catalog_url, catalog_ledger.log_key()).stdout.split("\n")[:-1]
    entries = [json.loads(line) for line in lines]
    assert len(entries) == size_of(catalog_url)
    assert entries[-1]["kind"] == "Index"
    for kind, count in json.loads((data / "expected.json").read_text())["catalog"]["kinds"].items():
        assert len({entry["digest"] for entry in entries if entry["kind"] == kind}) == count, kind
