"""Prometheus and schemathesis find the daemon to be as it describes itself."""

import json
import re

from harness import get, run


def test_promtool_accepts_the_metrics(ledger, runs, key):
    with ledger.serve() as daemon:
        ledger("attest", runs[0], "--type", "reproduced", "--note", "Fictional", "--key", key)
        metrics = get(f"{daemon.url}/metrics").decode()
    assert "# TYPE kledger_" in metrics
    run("promtool", "check", "metrics", input=metrics)


def test_schemathesis_finds_no_disagreement(ledger, runs, tmp_path):
    # Half of the references name a real run, so that successes are checked as well as refusals.
    (tmp_path / "schemathesis.toml").write_text(f"""
        [dictionaries.runs]
        values = {json.dumps(runs)}
        [parameters]
        "path.ref" = {{ dictionary = "runs", probability = 0.5 }}
    """)
    with ledger.serve() as daemon:
        paths = json.loads(get(f"{daemon.url}/openapi.json"))["paths"]
        report = run(
            *("schemathesis", "run", f"{daemon.url}/openapi.json", "--no-color"),
            *("--phases=coverage,fuzzing", "--seed=1", "--max-examples=20", "--no-shrink"),
            *("--workers=1", "--max-redirects=0", "--generation-database=none"),
            # What fits the schema may still be refused: no schema can ask for a valid signature.
            *("--checks=all", "--exclude-checks=positive_data_acceptance"),
            "--suppress-health-check=all",
            cwd=tmp_path,
        ).stdout
        get(f"{daemon.url}/healthz")
    # It leaves out the route of the description itself.
    assert int(re.search(r"Tested: (\d+)", report)[1]) >= len(paths) - 1
