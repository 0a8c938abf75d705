// Checks a proof bundle, as verifier/proof/proof.cpp does. tests/data/proofs holds the two to the
// same answers.

import { Policies } from "./authority.js";
import { fromBase64, join } from "./bytes.js";
import { Checkpoint } from "./checkpoint.js";
import { Failure, insist, upgradeNeeded } from "./failure.js";
import {
  array,
  canonical,
  digestOf,
  integer,
  isBase64,
  isBoolean,
  isDigest,
  isObject,
  isUuid,
  matching,
  object,
  oneOf,
  parseJson,
  text,
} from "./json.js";
import { isIncluded, mapHolds } from "./merkle.js";
import { walkQuestion } from "./question.js";
import { digestIn, manifestKinds, requireEntry, requireManifest } from "./records.js";
import { admitted, keysOf, mostSubjects, openStatement } from "./statement.js";

/** @import { Json } from "./json.js" */
/** @import { Statement } from "./statement.js" */
/** @import { Trust } from "./trust.js" */
/** @typedef {{entry: Json, record?: Json, statement?: Statement}} Item */
/** @typedef {"inclusion" | "digests" | "authority" | "map" | "checkpoint"} Step */

const format = "kledger-proof/1";
const isLookup = object({ entries: array(integer()), path: isBase64 }, { neighbor: isBase64 });
const isBundle = object({
  format: oneOf(format),
  ref: (ref) => isDigest(ref) || isUuid(ref),
  notes: isBoolean,
  rank: isBoolean,
  checkpoint: text(),
  lookups: (lookups) => isObject(lookups) && Object.values(lookups).every(isLookup),
  entries: array(
    object({ index: integer(), entry: isObject, proof: isBase64 }, { record: isObject }),
  ),
});

/** @param {unknown} holds @param {string} why @returns {asserts holds} */
function valid(holds, why) {
  insist(holds, "BAD_PROOF", why);
}

const decoded = (base64 = "") => fromBase64(base64) ?? join();
const ascends = (/** @type {number[]} */ list) => list.every((n, i) => i === 0 || list[i - 1] < n);

/** A view of the ledger. Asked what its bundle does not hold, it throws rather than say "none". */
export class Proof {
  /** @type {Map<number, Item>} */
  #items = new Map();
  /** @type {string | null} The digest that the question is about. */
  subject = null;
  /** The trusted log key that signed the checkpoint. */
  signer = "";

  /**
   * The only way to get a Proof that can be believed. Throws a Failure.
   * @param {string} source @param {Trust} trust
   * @param {(step: Step, proof: Proof) => void} passed Told of each step as it passes.
   */
  static async check(source, trust, passed = () => {}) {
    const proof = new Proof(parseJson(source));
    try {
      await proof.#checkInclusion();
      passed("inclusion", proof);
      await proof.#checkDigests();
      passed("digests", proof);
      await proof.#checkAuthority();
      passed("authority", proof);
    } catch (error) {
      // Only the log itself can ask for an upgrade.
      if (error instanceof Failure && error.code === "UPGRADE_NEEDED")
        await trust.requireSigned(proof.checkpoint);
      throw error;
    }
    await proof.#checkLookups();
    proof.#checkAnswer();
    passed("map", proof);
    proof.signer = (await trust.requireTrusted(proof.checkpoint, proof.policies)).text;
    passed("checkpoint", proof);
    return proof;
  }

  /** @private @param {Json} bundle */
  constructor(bundle) {
    if (bundle?.format !== format && matching(/^kledger-proof\//)(bundle?.format))
      throw upgradeNeeded(`the format ${bundle.format}`);
    valid(isBundle(bundle), "it is not a proof bundle");
    this.bundle = bundle;
    this.checkpoint = new Checkpoint(bundle.checkpoint);
    this.policies = new Policies(this.checkpoint.origin);
  }

  async #checkInclusion() {
    for (const { index, entry, record, proof } of this.bundle.entries) {
      valid(
        await isIncluded(this.checkpoint, index, canonical(entry), decoded(proof)),
        `entry ${index} is not in the checkpoint's tree`,
      );
      requireEntry(entry);
      this.#items.set(index, { entry, record });
    }
    valid(
      ascends(this.bundle.entries.map((/** @type {Json} */ { index }) => index)),
      "its entries are out of order",
    );
  }

  async #checkDigests() {
    const manifests = new Map();
    for (const [position, item] of this.#items) {
      const { kind, digest } = item.entry;
      const manifest = manifestKinds.includes(kind);
      const due = kind === "Statement" || (manifest && !manifests.has(digest));
      valid(
        due ? item.record && (await digestOf(item.record)) === digest : !item.record,
        `the record with entry ${position} is not the one that the entry names`,
      );
      if (!manifest) continue;
      if (due) manifests.set(digest, item.record);
      item.record = manifests.get(digest);
      requireManifest(item.record);
      valid(item.record.kind === kind, `entry ${position} mistakes its record's kind`);
    }
  }

  async #checkAuthority() {
    const payloads = new Set();
    for (const [position, item] of this.#items) {
      if ("by" in item.entry) await this.#checkAdmitted(position, item.entry);
      if (item.entry.kind !== "Statement") continue;
      item.statement = await openStatement(item.record, item.entry.digest);
      await this.policies.authorize(item.statement, position);
      valid(!payloads.has(item.statement.payload), `entry ${position} replays a statement`);
      payloads.add(item.statement.payload);
    }
  }

  /** @param {number} position @param {Json} entry */
  async #checkAdmitted(position, { by, digest, kind, listing }) {
    const statement = this.statement(by);
    const subject = admitted(statement, digest);
    const relists = statement.type === "rerun" && listing && Object.keys(listing).length !== 1;
    valid(
      integer(1, mostSubjects)(position - by) &&
        !relists &&
        subject &&
        subject.kind === kind &&
        subject.listing === (listing && (await digestOf(listing))),
      `the statement at ${by} does not sign entry ${position} with this listing`,
    );
  }

  async #checkLookups() {
    const { kind, root } = this.item(this.checkpoint.size - 1).entry;
    valid(kind === "Index", "the checkpoint's last entry is not an Index");
    for (const [key, { entries, path, neighbor }] of Object.entries(this.bundle.lookups)) {
      valid(
        (neighbor !== undefined) === (entries.length === 0) &&
          ascends(entries) &&
          (await mapHolds(root, key, entries, decoded(path), decoded(neighbor))),
        `the Index does not give these entries for ${key}`,
      );
    }
  }

  /** @param {string} key @param {number} position */
  #belongsUnder(key, position) {
    const { entry, record, statement } = this.item(position);
    if (statement) return keysOf(statement).includes(key);
    if ("by" in entry && key === `record:${entry.digest}`) return true;
    if (entry.kind === "BenchmarkRun" && key === `runs:${digestIn(record.spec.workloadDigest)}`)
      return true;
    return key.startsWith("id:") && entry.listing?.ids?.includes(key.slice(3));
  }

  #checkAnswer() {
    const keys = new Set();
    const needed = new Set([this.checkpoint.size - 1]);
    this.subject = walkQuestion(this, (key) => {
      keys.add(key);
      for (const position of this.lookup(key)) {
        valid(this.#belongsUnder(key, position), `entry ${position} does not belong under ${key}`);
        needed.add(position).add(this.item(position).entry.by ?? position);
      }
      return this.lookup(key);
    });
    // With nothing to spare, a bundle cannot be edited into the answer to a lesser question.
    valid(
      keys.size === Object.keys(this.bundle.lookups).length && needed.size === this.#items.size,
      "it holds more than its question needs",
    );
    for (const [position, { statement }] of this.#items) {
      for (const key of statement ? keysOf(statement) : []) {
        valid(
          !keys.has(key) || this.lookup(key).includes(position),
          `the Index leaves entry ${position} out of ${key}`,
        );
      }
    }
  }

  /** @param {string} key @returns {number[]} */
  lookup(key) {
    valid(
      Object.hasOwn(this.bundle.lookups, key),
      `it says nothing of ${key}, and silence is not absence`,
    );
    return this.bundle.lookups[key].entries;
  }

  /** @param {number} position */
  item(position) {
    const item = this.#items.get(position);
    valid(item, `entry ${position} is missing`);
    return item;
  }

  /** @param {number} position */
  statement(position) {
    const { statement } = this.item(position);
    valid(statement, `entry ${position} is not an earlier statement`);
    return statement;
  }

  /**
   * `spec` is empty unless the record is a manifest.
   * @param {number} first @returns {{first: number, digest: string, kind: string, spec: Json}}
   */
  recordAt(first) {
    const { entry, record } = this.item(first);
    return { first, digest: entry.digest, kind: entry.kind, spec: record?.spec ?? {} };
  }
}
