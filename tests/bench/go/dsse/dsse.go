// Package dsse signs and checks attestations as kledger spells them, with Ed25519 only.
package dsse

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

const (
	payloadType = "application/vnd.in-toto+json"
	keyType     = "ssh-ed25519 "
	keyPrefix   = "\x00\x00\x00\x0bssh-ed25519\x00\x00\x00\x20"
)

type signature struct {
	Sig []byte `json:"sig"`
}

type envelope struct {
	Payload     []byte      `json:"payload"`
	PayloadType string      `json:"payloadType"`
	Signatures  []signature `json:"signatures"`
}

func (e envelope) signedBytes() []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
}

// Attest returns a new envelope that attests the run with the given digest.
func Attest(key ed25519.PrivateKey, origin, run string) ([]byte, error) {
	signer := keyType + base64.StdEncoding.EncodeToString(append([]byte(keyPrefix), key.Public().(ed25519.PublicKey)...))
	e := envelope{PayloadType: payloadType, Payload: fmt.Appendf(nil,
		`{"_type":"https://in-toto.io/Statement/v1","predicate":{"nonce":%q,"note":"A fictional note from a benchmark",`+
			`"origin":%q,"signers":[%q],"type":"reproduced"},"predicateType":"urn:kledger:attestation:v1",`+
			`"subject":[{"digest":{"sha256":%q}}]}`,
		rand.Text(), origin, signer, strings.TrimPrefix(run, "sha256:"))}
	e.Signatures = []signature{{ed25519.Sign(key, e.signedBytes())}}
	return json.Marshal(e)
}

// Verify checks that an envelope is signed by the key that its statement names.
func Verify(body []byte) error {
	var e envelope
	var statement struct{ Predicate struct{ Signers []string } }
	if err := json.Unmarshal(body, &e); err != nil {
		return err
	}
	if err := json.Unmarshal(e.Payload, &statement); err != nil {
		return err
	}
	if len(e.Signatures) != 1 || len(statement.Predicate.Signers) != 1 {
		return errors.New("expected one signer")
	}
	blob, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(statement.Predicate.Signers[0], keyType))
	key, found := bytes.CutPrefix(blob, []byte(keyPrefix))
	if err != nil || !found || len(key) != ed25519.PublicKeySize {
		return errors.New("expected an Ed25519 key")
	}
	if !ed25519.Verify(key, e.signedBytes(), e.Signatures[0].Sig) {
		return errors.New("bad signature")
	}
	return nil
}
