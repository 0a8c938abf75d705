# Someone else's ledger, its trust file, and a paper with no error.
sample_ledger "${scratch:?}/ledger"
start_daemon "$scratch/ledger"
stand_in https://ledger.example.org "${url:?}"
cp "$scratch/ledger/trust" trust
sed 's/108\.2/135.2/' paper.tex >my-paper.tex
