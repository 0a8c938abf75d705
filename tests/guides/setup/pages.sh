# Someone else's ledger, its trust file, and the proof that a run's page offers.
sample_ledger "${scratch:?}/ledger"
start_daemon "$scratch/ledger"
stand_in https://ledger.example.org "${url:?}"
cp "$scratch/ledger/trust" trust
curl -fsS -o run.proof "$url/v1/records/sha256:9c85ed255343/proof?rank=true&notes=true"
