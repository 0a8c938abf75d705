"""An export answers auditors and readers from a plain web server, and from a bucket."""

import json

import pytest

from harness import KLEDGER, kledger, refusal, run
from static_hosts import bucket, web_server


@pytest.mark.parametrize(
    ("host", "flags"), [(web_server, ()), (web_server, ("--proofs",)), (bucket, ("--proofs",))]
)
def test_citations_and_audits(host, flags, ledger, runs, tmp_path):
    site, scratch = tmp_path / "site", tmp_path / "host"
    scratch.mkdir()
    citation = run(KLEDGER, "cite", runs[0], "--ledger", ledger.folder).stdout.strip()
    ledger("export", site, *flags)
    with host(site, scratch) as (url, upload):
        client = ("--ledger", url, "--trust", ledger.trust)
        upload()
        assert runs[0] in json.dumps(kledger("verify", citation, *client))
        assert kledger("audit", *client)["kinds"]["BenchmarkRun"] == len(runs)
        assert "135.2" in refusal("verify", citation.replace("135.2", "125.2"), *client, expect=1)

        ledger("retract", runs[0], "--reason", "A fictional retraction")
        ledger("export", site)
        upload()
        assert "A fictional retraction" in refusal("verify", citation, *client, expect=4)
        assert kledger("audit", *client)["size"] == ledger("audit")["size"]

        (record,) = site.glob(f"records/*/{runs[1].removeprefix('sha256:')}.json")
        record.write_text(record.read_text().replace("passed", "Passed"))
        upload()
        assert record.name in refusal("audit", *client, expect=1)
