// Statements: in-toto payloads in DSSE envelopes (ledger/rules/statement.hpp).

import { fromBase64, join, toBase64, toHex } from "./bytes.js";
import { Failure, insist, upgradeNeeded } from "./failure.js";
import {
  array,
  canonical,
  integer,
  isBase64,
  isDigest,
  isObject,
  matching,
  object,
  oneOf,
  parseJson,
  text,
} from "./json.js";
import { parsePublicKey, verifies } from "./keys.js";
import { manifestKinds } from "./records.js";

/** @import { Bytes } from "./bytes.js" */
/** @import { Json, Shape } from "./json.js" */
/** @import { PublicKey } from "./keys.js" */
/** @typedef {{digest: string, kind?: string, listing?: string}} Subject Admitted, if with a kind. */
/**
 * @typedef {object} Statement
 * @property {string} type
 * @property {string} digest
 * @property {string} payload In base64.
 * @property {Json} predicate
 * @property {Subject[]} subjects
 * @property {string} target The first subject.
 * @property {PublicKey[]} signers Those whose signatures verify; at least one.
 */

export const mostSubjects = 32;
const payloadType = "application/vnd.in-toto+json";
const statementType = "https://in-toto.io/Statement/v1";

const prose = text(1, 2000);
const evidenceUrl = matching(/^https:\/\/[^/?# ]/i);
const measured = object({
  value: (value) => typeof value === "number" && value >= 0,
  unit: text(1, 50),
});

/** @type {Record<string, {subjects: number[], required?: Record<string, Shape>, optional?: Record<string, Shape>}>} */
const types = {
  policy: { subjects: [1, 1], required: { policy: isObject } },
  publication: { subjects: [1, mostSubjects] },
  rerun: { subjects: [3, mostSubjects] },
  retraction: { subjects: [1, 1], required: { reason: prose } },
  supersession: { subjects: [2, 2], required: { reason: prose } },
  reinstatement: { subjects: [1, 1], required: { reason: prose } },
  attestation: {
    subjects: [1, 1],
    required: {
      type: oneOf("reproduced", "could_not_reproduce", "environment_note", "regression_observed"),
      note: prose,
    },
    optional: { evidenceUrl, measured, environment: text(1, 500), name: text(1, 100) },
  },
  report: {
    subjects: [1, 1],
    required: {
      reason: oneOf(
        "incorrect_result",
        "wrong_attribution",
        "license_issue",
        "comparability",
        "other",
      ),
      note: prose,
    },
    optional: { evidenceUrl },
  },
  withdrawal: { subjects: [2, 2] },
  moderation: {
    subjects: [2, 2],
    required: { action: oneOf("hide", "unhide", "uphold", "dismiss"), reason: prose },
  },
};

/** @param {string} type */
const urnOf = (type) => `urn:kledger:${type}:v1`;

/** @param {Statement} statement */
export const isNote = ({ type }) => type === "attestation" || type === "report";

/** @param {Statement} statement @param {string} digest */
export const admitted = ({ subjects }, digest) =>
  subjects.find((subject) => subject.kind && subject.digest === digest);

/** @param {string} type */
function shapeOf(type) {
  const {
    subjects: [fewest, most],
    required,
    optional,
  } = types[type];
  const admission = { annotations: object({ kind: text(0, 100) }, { listing: isDigest }) };
  const subject = object(
    {
      digest: object({ sha256: matching(/^[0-9a-f]{64}$/) }),
      ...(type === "publication" && admission),
    },
    { name: text(0, 200), ...(type === "rerun" && admission) },
  );
  const signers = array(text(0, 200), 1, type === "policy" ? 16 : 1);
  return object({
    _type: oneOf(statementType),
    predicateType: text(),
    subject: array(subject, fewest, most),
    predicate: object(
      { ...required, origin: text(1, 255), nonce: text(1, 128), signers },
      optional,
    ),
  });
}

/** @param {Json} json @returns {Subject} */
function readSubject({ digest, annotations }) {
  const subject = { digest: `sha256:${digest.sha256}`, ...annotations };
  if (!annotations) return subject;
  const manifest = manifestKinds.includes(subject.kind);
  if (!manifest && !["Artifact", "Statement", "Index"].includes(subject.kind))
    throw upgradeNeeded(`the kind ${subject.kind}`);
  insist(
    manifest ? subject.listing : subject.kind === "Artifact" && !subject.listing,
    "BAD_STATEMENT",
    "a statement admits manifests with a listing, and artifacts without",
  );
  return subject;
}

/** @param {Bytes} payload */
function readPayload(payload) {
  let json;
  try {
    json = parseJson(new TextDecoder("utf-8", { fatal: true }).decode(payload));
  } catch {
    throw new Failure("BAD_STATEMENT", "a statement is not valid JSON");
  }
  const urn = json?.predicateType;
  const type = Object.keys(types).find((name) => urnOf(name) === urn);
  if (!type && matching(/^urn:kledger:/)(urn)) throw upgradeNeeded(`the statement type ${urn}`);
  const policy = type === "policy" ? json.predicate?.policy : null;
  if ([policy?.format, policy?.rules].some(integer(2))) throw upgradeNeeded("the policy's version");
  insist(type && shapeOf(type)(json), "BAD_STATEMENT", "a statement is malformed");
  return {
    type,
    predicate: json.predicate,
    subjects: /** @type {Subject[]} */ (json.subject.map(readSubject)),
  };
}

/** @param {Bytes} payload */
const signedBytes = (payload) =>
  join(`DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} `, payload);

const isEnvelope = object({
  payload: isBase64,
  payloadType: oneOf(payloadType),
  signatures: array(object({ keyid: text(), sig: isBase64 }), 0, 16),
});

/**
 * Checks a stored envelope's form and signatures, but not whether its signers may say it.
 * @param {Json} envelope @param {string} digest @returns {Promise<Statement>}
 */
export async function openStatement(envelope, digest) {
  insist(isEnvelope(envelope), "BAD_ENVELOPE", "a statement is not a stored DSSE envelope");
  const payload = fromBase64(envelope.payload) ?? join();
  const { type, predicate, subjects } = readPayload(payload);
  const admissions = subjects.filter(({ kind }) => kind).map((subject) => subject.digest);
  insist(
    new Set(admissions).size === admissions.length,
    "BAD_STATEMENT",
    "a record is admitted twice",
  );

  /** @type {PublicKey[]} */
  const named = await Promise.all(predicate.signers.map(parsePublicKey));
  /** @type {PublicKey[]} */
  const signers = [];
  for (const { keyid, sig } of envelope.signatures) {
    const key = named.find(({ fingerprint }) => fingerprint === keyid);
    if (key && (await verifies(key.raw, signedBytes(payload), fromBase64(sig) ?? join())))
      signers.push(key);
  }
  insist(signers.length, "BAD_SIGNATURE", `a ${type} has no signature by a key that it names`);
  // Ascending, so that no key counts twice towards a threshold.
  insist(
    signers.length === envelope.signatures.length &&
      signers.every((key, i) => i === 0 || signers[i - 1].fingerprint < key.fingerprint),
    "NOT_CANONICAL",
    "an envelope is not in its stored spelling",
  );
  return {
    type,
    digest,
    payload: envelope.payload,
    predicate,
    subjects,
    target: subjects[0].digest,
    signers,
  };
}

/** The lookup keys under which the map must list it. @param {Statement} statement */
export function keysOf(statement) {
  const { type, target, subjects } = statement;
  const own = `record:${statement.digest}`;
  if (type === "policy") return [own, "policy"];
  if (type === "publication") return [own];
  if (isNote(statement) || type === "withdrawal" || type === "moderation")
    return [own, `notes:${target}`];
  // A rerun is not under its environment, the third subject.
  const about = type === "rerun" ? subjects.filter((_, i) => i !== 2) : [subjects[0]];
  return [own, ...about.map(({ digest }) => `decisions:${digest}`)];
}

export const newNonce = () => toHex(crypto.getRandomValues(new Uint8Array(16)));

/**
 * @param {string} type @param {string[]} digests The subjects.
 * @param {Json} predicate With its `origin` and `nonce`.
 * @param {{key: PublicKey, secret: CryptoKey}} signer An Ed25519 key.
 */
export async function signStatement(type, digests, predicate, { key, secret }) {
  const payload = join(
    canonical({
      _type: statementType,
      subject: digests.map((digest) => ({ digest: { sha256: digest.replace("sha256:", "") } })),
      predicateType: urnOf(type),
      predicate: { ...predicate, signers: [key.text] },
    }),
  );
  const signature = new Uint8Array(
    await crypto.subtle.sign("Ed25519", secret, signedBytes(payload)),
  );
  return {
    payload: toBase64(payload),
    payloadType,
    signatures: [{ keyid: key.fingerprint, sig: toBase64(signature) }],
  };
}
