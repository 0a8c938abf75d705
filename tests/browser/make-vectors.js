// Writes tests/data/proofs afresh, from a new fictional ledger whose private keys are then deleted.
// The expected answers are written here, and are taken from neither verifier.
//
//   KLEDGER=$PWD/build/kledger node tests/browser/make-vectors.js

import { createPrivateKey, createPublicKey, generateKeyPairSync, sign } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";

import { fromBase64, join, sha256, toBase64, toHex } from "../../verifier/web/static/bytes.js";
import { canonical, digestOf } from "../../verifier/web/static/json.js";
import { publicKeyOf } from "../../verifier/web/static/keys.js";
import { newNonce, signStatement } from "../../verifier/web/static/statement.js";
import { Ledger } from "./support/ledger.js";
import { reseal } from "./support/reseal.js";
import { digestOfManifest, fillSample, manifest } from "./support/sample.js";

const folder = new URL("../data/proofs/", import.meta.url);
const save = (name, text) => writeFileSync(new URL(name, folder), text);
const expected = [];

function vector(name, bundle, answer, trust = "trust") {
  save(`${name}.proof`, `${typeof bundle === "string" ? bundle : canonical(bundle)}\n`);
  expected.push({ proof: `${name}.proof`, trust, ...answer });
}

const rawOf = (key) => Buffer.from(createPublicKey(key).export({ format: "jwk" }).x, "base64url");
const freshKey = () => generateKeyPairSync("ed25519").privateKey;

async function noteKey(name, type, key) {
  const material = join([type], rawOf(key));
  const id = (await sha256(name, "\n", material)).slice(0, 4);
  return { id, text: `${name}+${toHex(id)}+${toBase64(material)}` };
}

function flipped(base64, at = 0) {
  const bytes = fromBase64(base64);
  bytes[at] ^= 1;
  return toBase64(bytes);
}

const ledger = new Ledger();
const sample = await fillSample(ledger);
const origin = "sample.example/fictional";
const trust = ledger.read("ledger/trust");
const maintainer = createPrivateKey(ledger.read("ledger/private/maintainer.key"));
const logKey = ledger.read("ledger/private/log.key");
mkdirSync(folder, { recursive: true });
save("trust", trust);

function prove(ref, ...flags) {
  ledger.run("prove", ref, ...flags, "-o", "out.proof");
  return JSON.parse(ledger.read("out.proof"));
}

const run = (evidence, value, more = {}) => ({
  exit: more.lifecycle ? 4 : 0,
  verdict: {
    present: true,
    evidence,
    value,
    lifecycle: "active",
    unresolved: [],
    reruns: [],
    ...more,
  },
});
const record = (lifecycle) => ({
  exit: lifecycle === "active" ? 0 : 4,
  verdict: { present: true, lifecycle },
});
const absent = { exit: 1, verdict: { present: false } };
const refused = (code) => ({ exit: 1, code });
const unknown = (code) => ({ exit: 3, code });

// Honest proofs.
vector(
  "reported",
  prove(sample.reported),
  run("reported", "257.9 µs", { unresolved: ["implementation"] }),
);
vector("reproducible", prove(sample.reproducible), run("reproducible", "9.00 µs"));
vector("retracted", prove(sample.retracted), run("reported", "900 ns", { lifecycle: "retracted" }));
vector(
  "superseded",
  prove(sample.superseded),
  run("reported", "12.0 µs", { lifecycle: "superseded" }),
);
vector("absent", prove(`sha256:${"3".repeat(64)}`), absent);
vector("absent-id", prove("01900000-0000-7000-8000-000000000001"), absent);

// The bad ones start from the smallest proof that has a publication and a retraction.
ledger.run("retract", sample.protocol, "--reason", "A fictional retraction");
const base = prove(sample.protocol);
const decisions = `decisions:${sample.protocol}`;
const [policyAt, publicationAt, manifestAt, retractionAt] = [0, 1, 2, 3];
ledger.run("reinstate", sample.protocol, "--reason", "A fictional reinstatement");
vector("retracted-protocol", base, record("retracted"));
vector("reinstated-protocol", prove(sample.protocol), record("active"));

async function edited(name, answer, edit, otherTrust = undefined) {
  const bundle = structuredClone(base);
  await edit(bundle, bundle.entries);
  vector(name, bundle, answer, otherTrust);
}

// What anyone can do to a proof in transit.
const bad = refused("BAD_PROOF");
await edited(
  "changed-record",
  bad,
  (_, items) => (items[manifestAt].record.spec.harness.name = "other"),
);
await edited(
  "changed-title",
  bad,
  (_, items) => (items[manifestAt].entry.listing.metadata.title = "Other"),
);
await edited("changed-inclusion", bad, (_, [first]) => (first.proof = flipped(first.proof)));
await edited(
  "changed-map-path",
  bad,
  ({ lookups }) => (lookups.policy.path = flipped(lookups.policy.path, 1)),
);
await edited("dropped-lookup", bad, ({ lookups }, items) => {
  delete lookups[decisions];
  items.splice(retractionAt, 1);
});
await edited("own-leaf-as-neighbor", bad, async ({ lookups }, items) => {
  const [{ index }] = items.splice(retractionAt, 1);
  const list = await sha256([4], new Uint8Array(32), [0, 0, 0, 0, 0, 0, 0, index]);
  Object.assign(lookups[decisions], {
    entries: [],
    neighbor: toBase64(join(await sha256(decisions), list)),
  });
});
await edited("changed-checkpoint-signature", refused("BAD_SIGNATURE"), (bundle) => {
  bundle.checkpoint = bundle.checkpoint.replace(/\S+(?=\n$)/, (signature) =>
    flipped(signature, 10),
  );
});
await edited(
  "later-format",
  unknown("UPGRADE_NEEDED"),
  (bundle) => (bundle.format = "kledger-proof/2"),
);
vector("duplicate-key", canonical(base).replace("{", '{"rank":true,'), refused("DUPLICATE_KEY"));

// What the holder of the log key can do.
const resealed = (name, answer, edit) =>
  edited(name, answer, async (bundle, items) => {
    await edit(bundle, items);
    reseal(bundle, logKey);
  });

async function replaceRecord(item, envelope) {
  item.record = envelope;
  item.entry.digest = await digestOf(envelope);
}

async function resign(item, key, type, subject, fields) {
  const secret = await crypto.subtle.importKey(
    "pkcs8",
    key.export({ type: "pkcs8", format: "der" }),
    "Ed25519",
    false,
    ["sign"],
  );
  await replaceRecord(
    item,
    await signStatement(
      type,
      [subject],
      { origin, nonce: newNonce(), ...fields },
      { key: await publicKeyOf(join(rawOf(key))), secret },
    ),
  );
}

const retraction =
  (key, fields, type = "retraction") =>
  (_, items) =>
    resign(items[retractionAt], key, type, sample.protocol, { reason: "Fictional", ...fields });

await resealed("resealed-honestly", record("retracted"), retraction(maintainer));
await resealed("retraction-by-stranger", refused("NOT_A_MAINTAINER"), retraction(freshKey()));
await resealed(
  "replayed-from-elsewhere",
  refused("WRONG_ORIGIN"),
  retraction(maintainer, { origin: "other.example" }),
);
await resealed(
  "claimed-level",
  refused("BAD_STATEMENT"),
  retraction(maintainer, { evidence: "verified" }),
);
await resealed(
  "later-statement-type",
  unknown("UPGRADE_NEEDED"),
  retraction(maintainer, {}, "future"),
);
await resealed(
  "unsigned-listing",
  bad,
  (_, items) => (items[manifestAt].entry.listing.metadata.title = "Other"),
);
await resealed("forged-publication", refused("BAD_SIGNATURE"), (_, items) => {
  const envelope = items[publicationAt].record;
  envelope.signatures[0].sig = flipped(envelope.signatures[0].sig);
  return replaceRecord(items[publicationAt], envelope);
});
await resealed("misfiled-decision", bad, (_, items) =>
  resign(items[retractionAt], maintainer, "retraction", sample.workload, { reason: "Fictional" }),
);
await resealed("spare-entry", bad, ({ lookups }) => (lookups[decisions].entries = []));
await resealed("policy-by-stranger", refused("THRESHOLD_NOT_MET"), async ({ lookups }, items) => {
  const stranger = freshKey();
  const { policy } = JSON.parse(atob(items[policyAt].record.payload)).predicate;
  Object.assign(policy, { sequence: 1, previous: items[policyAt].entry.digest });
  policy.keys[0].key = (await publicKeyOf(join(rawOf(stranger)))).text;
  await resign(items[retractionAt], stranger, "policy", await digestOf(policy), { policy });
  lookups.policy.entries.push(lookups[decisions].entries.pop());
});

// Other trust files.
const against = (name, text, answer) => {
  save(`${name}.trust`, text);
  expected.push({ proof: "retracted-protocol.proof", trust: `${name}.trust`, ...answer });
};
const witnessSecret = freshKey();
const witness = await noteKey("witness.example", 4, witnessSecret);
const otherLog = await noteKey(origin, 1, freshKey());
const otherGenesis = trust.replace(/sha256:\w+/, `sha256:${"4".repeat(64)}`);
against("other-genesis", otherGenesis, refused("WRONG_GENESIS"));
against(
  "other-log-key",
  trust.replace(/^log .*/m, `log ${otherLog.text}`),
  unknown("LOG_KEY_ROTATED"),
);
against(
  "other-ledger",
  otherGenesis.replace(/^log .*/m, `log ${otherLog.text}`),
  refused("UNTRUSTED_CHECKPOINT"),
);
against("cut-off", trust.replace("quorum none\n", ""), unknown("BAD_TRUST_FILE"));
against(
  "witnessed",
  trust.replace("quorum none", `witness w ${witness.text}\ngroup g any w\nquorum g`),
  unknown("QUORUM_NOT_MET"),
);
await edited(
  "cosigned",
  record("retracted"),
  (bundle) => {
    const signed = join("cosignature/v1\ntime 1\n", bundle.checkpoint.split("\n\n")[0], "\n");
    const line = join(witness.id, [0, 0, 0, 0, 0, 0, 0, 1], sign(null, signed, witnessSecret));
    bundle.checkpoint += `— witness.example ${toBase64(line)}\n`;
  },
  "witnessed.trust",
);

// Honest proofs again, now with runners and notes.
sample.addReruns();
ledger.run("keygen", "reader.key");
ledger.run(
  "attest",
  sample.reproducible,
  "--type",
  "reproduced",
  "--note",
  "Fictional",
  "--key",
  "reader.key",
);
vector(
  "notes-and-rank",
  prove(sample.reproducible, "--notes", "--rank"),
  run("reproducible", "9.00 µs"),
);
vector(
  "verified",
  prove(sample.verified),
  run("verified", "10.0 µs", { reruns: [[], ["OUTSIDE_TOLERANCE"]] }),
);
vector("replicated", prove(sample.replicated), run("replicated", "8.00 µs", { reruns: [[], []] }));
const elsewhere = manifest("ExecutionEnvironment", "sample-elsewhere", {
  hardware: { vendor: "fictional", product: "Fictional Y2", architecture: "y2" },
  software: {},
});
ledger.run("import", ledger.write("elsewhere.json", elsewhere));
sample.rerun(sample.superseded, "a", 12_001, { status: "incorrect_numerical" });
sample.rerun(sample.superseded, "a", 12_001, {
  environmentDigest: await digestOfManifest(elsewhere),
  timing: { primaryStatistic: "mean", latencyNs: { mean: 12_000 } },
});
sample.rerun(sample.superseded, "a", 12_002, { workloadDigest: `sha256:${"5".repeat(64)}` });
ledger.run(
  "retract",
  ledger.run("show", sample.superseded).reruns[2].result,
  "--reason",
  "Fictional",
);
vector(
  "failed-reruns",
  prove(sample.superseded),
  run("reported", "12.0 µs", {
    lifecycle: "superseded",
    reruns: [
      ["RESULT_NOT_PASSED"],
      ["HARDWARE_MISMATCH", "ARCHITECTURE_MISMATCH", "EVIDENCE_REUSED", "METRIC_MISMATCH"],
      ["RESULT_RETRACTED", "WORKLOAD_MISMATCH"],
    ],
  }),
);
ledger.run("policy", "revoke-key", "b.key.pub", "--compromised-from", "0");
vector(
  "runner-revoked",
  prove(sample.replicated),
  run("verified", "8.00 µs", { reruns: [[], ["RUNNER_REVOKED"]] }),
);

save("expected.json", `[\n${expected.map((each) => `  ${JSON.stringify(each)}`).join(",\n")}\n]\n`);
await ledger.close();
