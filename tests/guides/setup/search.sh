# Someone else's ledger.
sample_ledger "${scratch:?}/ledger"
start_daemon "$scratch/ledger"
stand_in https://ledger.example.org "${url:?}"
