// Adds the vectors that tests/data/proofs lacks, from a new fictional ledger whose private keys are
// then deleted. A stored file is never rewritten, and a stored proof keeps its trust file.
// The expected answers are written here, and are taken from neither verifier.
//
//   KLEDGER=$PWD/build/kledger node tests/browser/make-vectors.js

import { createPrivateKey, createPublicKey, generateKeyPairSync, sign } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";

import { fromBase64, join, sha256, toBase64, toHex } from "../../verifier/web/static/bytes.js";
import { canonical, digestOf, zeroDigest } from "../../verifier/web/static/json.js";
import { publicKeyOf } from "../../verifier/web/static/keys.js";
import { newNonce, signStatement } from "../../verifier/web/static/statement.js";
import { Forgery, signerOf, subjectOf } from "./support/forge.js";
import { Ledger } from "./support/ledger.js";
import { reseal } from "./support/reseal.js";
import { digestOfManifest, fillSample, manifest } from "./support/sample.js";

const folder = new URL("../data/proofs/", import.meta.url);
const isStored = (name) => existsSync(new URL(name, folder));
const read = (name) => readFileSync(new URL(name, folder), "utf8");
const save = (name, text) => isStored(name) || writeFileSync(new URL(name, folder), text);
const earlier = isStored("expected.json") ? JSON.parse(read("expected.json")) : [];
const expected = [];

let ownTrust = "trust";
for (let n = 2; isStored(ownTrust); n++) ownTrust = `ledger-${n}.trust`;

/** `trustFile` is for a proof that does not go with the ledger's own. */
function vector(name, bundle, answer, trustFile = ownTrust) {
  const proof = `${name}.proof`;
  const stored = isStored(proof) && earlier.find((row) => row.proof === proof);
  if (!stored) {
    save(proof, `${typeof bundle === "string" ? bundle : canonical(bundle)}\n`);
    if (trustFile === ownTrust) save(ownTrust, trust);
  }
  expected.push({ proof, trust: stored ? stored.trust : trustFile, ...answer });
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
  refused("UNKNOWN_TYPE"),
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
const trustOf = (name) => read(expected.find(({ proof }) => proof === `${name}.proof`).trust);
const against = (name, text, answer, proof = "retracted-protocol") => {
  save(`${name}.trust`, text);
  expected.push({ proof: `${proof}.proof`, trust: `${name}.trust`, ...answer });
};
const baseTrust = trustOf("retracted-protocol");
const witnessSecret = freshKey();
const witness = await noteKey("witness.example", 4, witnessSecret);
const otherLog = await noteKey(origin, 1, freshKey());
const otherGenesis = baseTrust.replace(/sha256:\w+/, `sha256:${"4".repeat(64)}`);
against("other-genesis", otherGenesis, refused("WRONG_GENESIS"));
against(
  "other-log-key",
  baseTrust.replace(/^log .*/m, `log ${otherLog.text}`),
  unknown("LOG_KEY_ROTATED"),
);
against(
  "other-ledger",
  otherGenesis.replace(/^log .*/m, `log ${otherLog.text}`),
  refused("UNTRUSTED_CHECKPOINT"),
);
against("cut-off", baseTrust.replace("quorum none\n", ""), unknown("BAD_TRUST_FILE"));
against(
  "witnessed",
  baseTrust.replace("quorum none", `witness w ${witness.text}\ngroup g any w\nquorum g`),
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
const witnessedBy = (text) => read("witnessed.trust").replace(witness.text, text);
const plainWitness = await noteKey("witness.example", 1, witnessSecret);
const { exit, verdict } = expected.at(-1);
against("plain-witness", witnessedBy(plainWitness.text), { exit, verdict }, "cosigned");
against(
  "ml-dsa-witness",
  witnessedBy(`witness.example+00000000+${toBase64(join([6], new Uint8Array(1312)))}`),
  unknown("BAD_TRUST_FILE"),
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

// The first release stored a fingerprint that was cut short, if it had 50 bytes. Later ones refuse
// the command, so only that release can make this vector.
if (!isStored("revoked-with-ellipsis.proof"))
  ledger.run("policy", "revoke-key", `SHA256:${"A".repeat(40)}…`, "--compromised-from", "0");
vector("revoked-with-ellipsis", prove(sample.protocol), record("active"));

// Logs written entry by entry. Unless it says otherwise, each proves that `nothing` is absent.
const nothing = `sha256:${"3".repeat(64)}`;
const ownSigner = await signerOf(maintainer);
const emptyLog = () => new Forgery(base, logKey, ownSigner);

async function forged(name, answer, write) {
  const log = emptyLog().start();
  vector(name, log.bundle(...((await write(log)) ?? [nothing])), answer);
}

/** The log starts with `policy`, which a trust file of its own pins. */
async function founded(name, answer, policy) {
  const log = emptyLog();
  save(`${name}.trust`, trust.replace(/sha256:\w+/, await log.policy(policy)));
  vector(name, log.bundle(nothing), answer, `${name}.trust`);
}

const withPolicy = (name, answer, members) =>
  forged(name, answer, async (log) => {
    await log.policy({ ...log.firstPolicy, ...log.next, ...members });
  });

const withAttestation = (name, answer, fields, options) =>
  forged(name, answer, async (log) => {
    const predicate = { type: "reproduced", note: "Fictional", ...fields };
    const digest = await log.statement("attestation", [subjectOf(nothing)], predicate, [], options);
    return [digest];
  });

const body = (kind, spec) => ({ apiVersion: "kernelindex.dev/v1alpha1", kind, spec });
const withManifest = (name, answer, members, listing) =>
  forged(name, answer, async (log) => {
    const [digest] = await log.publish([{ ...body("BenchmarkProtocol", {}), ...members }], listing);
    return [digest, `decisions:${digest}`];
  });

// Only the maintainers can ask for an upgrade.
const upgrade = unknown("UPGRADE_NEEDED");
const unknownType = refused("UNKNOWN_TYPE");
const announced = (name, answer, members, options) =>
  forged(name, answer, async (log) => {
    await log.policy({ format: 2, novelty: true, ...log.next, ...members }, options);
    log.add({ kind: "Novelty" });
  });
await announced("announced-format", upgrade);
await announced("announced-rules", upgrade, { format: 1, rules: 2 });
await announced(
  "announced-by-stranger",
  refused("THRESHOLD_NOT_MET"),
  {},
  { signer: await signerOf(freshKey()) },
);
await announced(
  "announced-elsewhere",
  refused("WRONG_ORIGIN"),
  {},
  { fields: { origin: "other.example" } },
);
await announced("announced-with-other-subject", refused("BAD_STATEMENT"), {}, { subject: nothing });
await announced("announced-out-of-sequence", refused("POLICY_OUT_OF_SEQUENCE"), { sequence: 2 });
await announced("announced-after-other-policy", refused("POLICY_OUT_OF_SEQUENCE"), {
  previous: nothing,
});
await announced("announced-fraction", refused("BAD_STATEMENT"), { format: 2.5 });
await founded("announced-first", upgrade, { format: 2, sequence: 0 });
for (const name of ["announced-format", "announced-first"]) {
  const unpinned = trustOf(name).replace(/sha256:\w+/, nothing);
  const foreign = unpinned.replace(/^log .*/m, `log ${otherLog.text}`);
  against(`${name}-other-genesis`, unpinned, refused("WRONG_GENESIS"), name);
  against(`${name}-other-ledger`, foreign, refused("UNTRUSTED_CHECKPOINT"), name);
}
await forged("unknown-entry-kind", unknownType, (log) => log.add({ kind: "Novelty" }));
await forged("announced-too-late", unknownType, async (log) => {
  log.add({ kind: "Novelty" });
  await log.policy({ format: 2, ...log.next });
});
await withManifest("unknown-subject-kind", unknownType, { kind: "Novelty" });
await withManifest("unknown-api-version", unknownType, { apiVersion: "kernelindex.dev/v2" });
await withManifest("numeric-api-version", unknownType, { apiVersion: 2 });

// The edges of format 1, where two verifiers can easily differ.
const badStatement = refused("BAD_STATEMENT");
const tooLarge = refused("TOO_LARGE");
const present = { exit: 0, verdict: { present: true } };
const nested = (depth) => (depth ? { a: nested(depth - 1) } : 0);

const revoking = (rest, from = 0) => ({ revocations: [{ key: `SHA256:${rest}`, from }] });
await withPolicy("revoked-with-line-break", absent, revoking(`${"A".repeat(42)}\n`));
await withPolicy("revoked-with-52-bytes", badStatement, revoking(`${"A".repeat(42)}…`));
await withPolicy("revoked-from-unsafe-integer", badStatement, revoking("A".repeat(43), 2 ** 53));
await founded("first-policy-after-zero", absent, {
  ...emptyLog().firstPolicy,
  previous: zeroDigest,
});

const url = (length) => ({ evidenceUrl: "https://example.invalid/".padEnd(length, "é") });
await withAttestation("longest-url", present, url(2000));
await withAttestation("overlong-url", badStatement, url(2001));
await withAttestation("url-with-tab", badStatement, { evidenceUrl: "https://example.invalid/\t" });
await withAttestation(
  "payload-with-bom",
  present,
  {},
  { spell: (json) => `\ufeff${canonical(json)}` },
);
await withAttestation(
  "overlong-payload",
  tooLarge,
  {},
  { spell: (json) => canonical(json).padEnd(256 * 1024 + 1) },
);

const misspelled = (name, options) => withAttestation(name, refused("NOT_CANONICAL"), {}, options);
const p256 = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
await misspelled("raw-ecdsa", { signer: await signerOf(p256, "ieee-p1363") });
await misspelled("no-keyid", { edit: ({ signatures }) => delete signatures[0].keyid });
await misspelled("unpadded-signature", {
  edit: ({ signatures: [first] }) => (first.sig = first.sig.replaceAll("=", "")),
});
await withAttestation(
  "too-many-signatures",
  tooLarge,
  {},
  { edit: ({ signatures }) => signatures.push(...Array(16).fill(signatures[0])) },
);

// With the neutral point as the key and as R, and zero as S, the equation holds for any message.
const neutral = join([1], new Uint8Array(31));
await withAttestation(
  "small-order-key",
  refused("BAD_SIGNATURE"),
  {},
  { signer: { key: await publicKeyOf(neutral), sign: () => join(neutral, new Uint8Array(32)) } },
);

const listed = (name, answer, members) =>
  withManifest(name, answer, {}, { metadata: {}, ...members });
const ids = [2, 1].map((n) => `01900000-0000-7000-8000-00000000000${n}`);
await listed("unsorted-ids", refused("BAD_LISTING"), { ids });
await listed("published-on-leap-day", record("active"), { published: "2024-02-29" });
await listed("published-on-no-day", refused("BAD_LISTING"), { published: "2026-02-29" });
await listed("overlong-listing", tooLarge, { metadata: { title: "…".repeat(20 * 1024) } });
await listed("deepest-listing", record("active"), { metadata: nested(63) });
await listed("too-deep-listing", tooLarge, { metadata: nested(64) });
await withManifest("too-deep-manifest", tooLarge, { spec: nested(64) });
await withManifest("overlong-manifest", tooLarge, { spec: { a: "a".repeat(1024 * 1024) } });
await forged("entry-at-no-time", refused("BAD_ENTRY"), async (log) => {
  await log.policy({ ...log.firstPolicy, ...log.next });
  log.items[1].entry.at = "2026-01-01T24:00:00.000Z";
});

vector("escaped-nul", canonical(base).replace("{", '{"\\u0000":0,'), refused("NUL_CHARACTER"));
await edited("too-deep-bundle", tooLarge, (bundle) => (bundle.more = nested(80)));
await edited("largest-checkpoint", bad, (bundle) => {
  bundle.checkpoint = bundle.checkpoint.replace(/\n\d+\n/, `\n${2 ** 53}\n`);
});
against(
  "pasted",
  `\ufeff${baseTrust.replaceAll(" ", "\u00a0").replaceAll("\n", "\r\n")}`,
  record("retracted"),
);
against("form-feed", baseTrust.replace("quorum ", "quorum\f"), unknown("BAD_TRUST_FILE"));
against("zero-genesis", baseTrust.replace(/sha256:\w+/, zeroDigest), unknown("BAD_TRUST_FILE"));

// A malformed member of a manifest reads as absent.
const unresolved = ["implementation", "workload", "protocol", "environment"];
const measuring = (name, value, measurements) =>
  forged(name, run("reported", value, { unresolved }), async (log) => {
    const [digest] = await log.publish([body("BenchmarkRun", { status: "passed", measurements })]);
    return [digest, `decisions:${digest}`, `record:${zeroDigest}`];
  });
await measuring("value-without-unit", "5 ", [{ value: 5 }]);
await measuring("measurements-not-a-list", undefined, { 0: { value: 5, unit: "ns" } });
await measuring("value-below-a-half", "1 ns", [{ value: 0.49999999999999994, unit: "ns" }]);
await measuring("huge-value", `${2n ** 70n}.0 s`, [{ value: 2 ** 70, unit: "s" }]);
await forged(
  "rerun-of-malformed-run",
  run("reported", "5 ns", {
    unresolved: unresolved.slice(0, 3),
    reruns: [["HARDWARE_NOT_APPROVED", "EVIDENCE_MISSING"]],
  }),
  async (log) => {
    const policy = { ...log.firstPolicy, ...log.next };
    const runner = { organization: "Fictional", host: "host", hardware: ["Fictional X1"] };
    Object.assign(policy.keys[0], runner).roles.push("runner");
    await log.policy(policy);
    // The two runs differ only in what is malformed.
    const environments = [1, 2].map((n) =>
      body("ExecutionEnvironment", { hardware: { product: n, architecture: n } }),
    );
    const [wanted, used] = await log.publish(environments);
    const [before, after] = [wanted, used].map((environmentDigest, n) =>
      body("BenchmarkRun", {
        status: "passed",
        environmentDigest,
        implementationDigest: n,
        timing: { primaryStatistic: n, latencyNs: { median: 5 } },
      }),
    );
    const [original] = await log.publish([before]);
    const [result, listing, by] = [await digestOf(after), { metadata: {} }, log.items.length];
    const admitted = subjectOf(result, { kind: after.kind, listing: await digestOf(listing) });
    const decided = [`decisions:${original}`, `decisions:${result}`];
    await log.statement("rerun", [subjectOf(original), admitted, subjectOf(used)], {}, decided);
    log.add({ kind: after.kind, digest: result, by, listing }, after, `record:${result}`);
    return [
      original,
      ...decided,
      ...[result, wanted, used, zeroDigest].map((each) => `record:${each}`),
    ];
  },
);

const rows = expected.map((each) => `  ${JSON.stringify(each)}`);
writeFileSync(new URL("expected.json", folder), `[\n${rows.join(",\n")}\n]\n`);
await ledger.close();
