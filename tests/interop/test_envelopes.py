"""cosign and securesystemslib agree with us on DSSE envelopes."""

import base64
import json

import pytest
from cryptography.hazmat.primitives import serialization
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import CryptoSigner, SSlibKey

from harness import ORIGIN, kledger, refusal, run

PAYLOAD_TYPE = "application/vnd.in-toto+json"
PREDICATE_TYPE = "urn:kledger:attestation:v1"
NOTE = "A fictional note: 135 µs"


@pytest.fixture(params=["ed25519", "p256"])
def signed(request, ledger, runs, tmp_path):
    """The files of an attestation of the first run, and of its public key."""
    key, envelope = tmp_path / "signer.key", tmp_path / "envelope.json"
    kledger("keygen", key, "--type", request.param)
    ledger("attest", runs[0], "--type", "reproduced", "--note", NOTE, "--key", key, "-o", envelope)
    return envelope, tmp_path / "signer.key.pub"


def altered(envelope):
    payload = base64.b64decode(envelope["payload"]).replace(b"135", b"136")
    return envelope | {"payload": base64.b64encode(payload).decode()}


def statement_by(public_key, run_digest):
    line = public_key.public_bytes(
        serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
    )
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{"digest": {"sha256": run_digest.removeprefix("sha256:")}}],
        "predicateType": PREDICATE_TYPE,
        "predicate": {
            "origin": ORIGIN,
            "signers": [line.decode()],
            "nonce": "1",
            "type": "reproduced",
            "note": NOTE,
        },
    }


def cosign(envelope, public_key, record, expect):
    return run(
        *("cosign", "verify-blob-attestation", "--offline", "--insecure-ignore-tlog"),
        *("--new-bundle-format=false", "--key", public_key, "--signature", envelope),
        *("--type", PREDICATE_TYPE, record),
        expect=expect,
    ).stderr


def test_cosign_verifies_ours(signed, ledger, runs, tmp_path):
    envelope, public_key = signed
    attested, other = tmp_path / "attested.json", tmp_path / "other.json"
    for file, digest in ((attested, runs[0]), (other, runs[1])):
        file.write_text(ledger.file(f"records/000/{digest.removeprefix('sha256:')}.json"))
    assert "Verified OK" in cosign(envelope, public_key, attested, expect=0)
    assert "subject" in cosign(envelope, public_key, other, expect=1)
    envelope.write_text(json.dumps(altered(json.loads(envelope.read_text()))))
    assert "signature" in cosign(envelope, public_key, attested, expect=1)


def test_securesystemslib_verifies_ours(signed):
    file, public_key = signed
    fingerprint = json.loads(file.read_text())["signatures"][0]["keyid"]
    key = SSlibKey.from_crypto(
        serialization.load_pem_public_key(public_key.read_bytes()), keyid=fingerprint
    )
    assert Envelope.from_dict(json.loads(file.read_text())).verify([key], 1) == {fingerprint: key}
    with pytest.raises(VerificationError):
        Envelope.from_dict(altered(json.loads(file.read_text()))).verify([key], 1)


@pytest.mark.parametrize("generate", [CryptoSigner.generate_ed25519, CryptoSigner.generate_ecdsa])
def test_we_accept_what_securesystemslib_signed(generate, ledger, runs, tmp_path):
    signer = generate()
    public_key = serialization.load_pem_private_key(signer.private_bytes, None).public_key()
    statement = statement_by(public_key, runs[0])
    envelope = Envelope(json.dumps(statement, indent=1).encode(), PAYLOAD_TYPE, {})
    envelope.sign(signer)
    file = tmp_path / "envelope.json"

    file.write_text(json.dumps(altered(envelope.to_dict())))
    assert "SIGNATURE" in refusal("submit", file, "--ledger", ledger.folder, expect=1)

    file.write_text(json.dumps(envelope.to_dict()))
    ledger("submit", file)
    assert [each["note"] for each in ledger("show", runs[0])["attestations"]] == [NOTE]
    assert ledger("audit")["ok"]


@pytest.mark.parametrize("new_format", ["true", "false"])
def test_we_accept_the_attestation_in_a_bundle_of_cosign(new_format, ledger, runs, tmp_path):
    def sign(*words):
        run("env", "COSIGN_PASSWORD=fictional", "cosign", *words)

    key, statement, bundle = (tmp_path / name for name in ("cosign", "statement", "bundle"))
    sign("generate-key-pair", "--output-key-prefix", key)
    public_key = serialization.load_pem_public_key(key.with_suffix(".pub").read_bytes())
    statement.write_text(json.dumps(statement_by(public_key, runs[0])))
    offline = ("--use-signing-config=false", "--tlog-upload=false", "--bundle", bundle)
    options = (*offline, f"--new-bundle-format={new_format}", "--key", key.with_suffix(".key"))

    sign("sign-blob", *options, statement)
    assert "ENVELOPE" in refusal("submit", bundle, "--ledger", ledger.folder, expect=1)

    sign("attest-blob", *options, "--statement", statement)
    ledger("submit", bundle)
    assert [each["note"] for each in ledger("show", runs[0])["attestations"]] == [NOTE]
