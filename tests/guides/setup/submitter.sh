# Someone else's ledger, a key for cosign, and a statement that names that key.
sample_ledger "${scratch:?}/ledger"
start_daemon "$scratch/ledger"
export KLEDGER_LEDGER=${url:?} KLEDGER_TRUST=$scratch/ledger/trust COSIGN_PASSWORD=fictional
cosign generate-key-pair
cat >statement.json <<END
{"_type": "https://in-toto.io/Statement/v1",
 "subject": [{"digest": {"sha256": "9c85ed255343fabf1b4d4a1b48577d9d09484eac6c9e4e1c897ed8056516fc9e"}}],
 "predicateType": "urn:kledger:attestation:v1",
 "predicate": {"origin": "example.org/kernels", "signers": ["$(ssh-keygen -i -m PKCS8 -f cosign.pub)"],
               "nonce": "1", "type": "reproduced", "note": "A fictional example"}}
END
