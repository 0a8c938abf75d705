// What a checked proof says of its record: the rules of ledger/rules, less ranks and notes.

import { insist } from "./failure.js";
import { textIn } from "./json.js";
import { display, referencesOf, runFactsOf } from "./records.js";
import { admitted } from "./statement.js";

/** @import { Member } from "./authority.js" */
/** @import { Json } from "./json.js" */
/** @import { Proof } from "./proof.js" */
/** @typedef {NonNullable<ReturnType<typeof find>>} Held */
/**
 * @typedef {object} Verdict
 * @property {boolean} present
 * @property {string} [digest]
 * @property {string} [kind]
 * @property {Json} [metadata]
 * @property {string} [lifecycle] Not for a statement.
 * @property {string} [evidence] This and the rest are for runs.
 * @property {string} [status]
 * @property {string} [value] The primary measurement as displayed, if there is one.
 * @property {string[]} [unresolved]
 * @property {string[][]} [reruns] Why each does not count; empty if it does.
 */

/** `standing` has the entries that no revocation voids. @param {Proof} proof @param {string} digest */
function find(proof, digest) {
  const entries = proof.lookup(`record:${digest}`);
  if (entries.length === 0) return null;
  const standing = entries
    .map((position) => proof.item(position).entry)
    .filter(({ by }) => by === undefined || !proof.policies.voids(proof.statement(by), by));
  return { ...proof.recordAt(entries[0]), standing };
}

/** @param {Proof} proof @param {string} digest */
const decisionsOn = (proof, digest) =>
  proof
    .lookup(`decisions:${digest}`)
    .map((position) => ({ position, ...proof.statement(position) }));

/** @param {Proof} proof @param {string} digest */
function lifecycleOf(proof, digest) {
  const types = decisionsOn(proof, digest).map(({ type }) => type);
  const inForce = types.slice(types.lastIndexOf("reinstatement") + 1);
  if (inForce.includes("retraction")) return "retracted";
  return inForce.includes("supersession") ? "superseded" : "active";
}

/** @param {Proof} proof @param {Held} original @param {number} position */
function judgeRerun(proof, original, position) {
  const statement = proof.statement(position);
  const policy = proof.policies.inForceAt(position);
  const runner = policy.members.get(statement.signers[0].fingerprint);
  const result = find(proof, statement.subjects[1].digest);
  insist(runner && result, "BAD_RERUN", `the rerun at ${position} has no runner or no result`);
  /** @type {string[]} */
  const reasons = [];
  const require = (/** @type {unknown} */ holds, /** @type {string} */ reason) => {
    if (!holds) reasons.push(reason);
  };
  // What the runner signed for is good for this rerun, whoever admitted it first.
  const usable = (/** @type {string} */ digest, /** @type {string} */ kind) => {
    const record = find(proof, digest);
    return record?.kind === kind && (record.standing.length || admitted(statement, digest))
      ? record
      : null;
  };
  const [before, after] = [original, result].map(runFactsOf);

  require(!proof.policies.voids(statement, position), "RUNNER_REVOKED");
  require(before.status === "passed", "ORIGINAL_NOT_PASSED");
  require(after.status === "passed", "RESULT_NOT_PASSED");
  require(proof.item(result.first).entry.by === position, "RESULT_NOT_NEW");
  require(lifecycleOf(proof, result.digest) !== "retracted", "RESULT_RETRACTED");
  for (const role of /** @type {const} */ (["implementation", "workload", "protocol"]))
    require(before[role] === after[role], `${role.toUpperCase()}_MISMATCH`);

  const environments = [before, after].map((run) =>
    usable(run.environment, "ExecutionEnvironment"),
  );
  require(environments.every(Boolean), "ENVIRONMENT_UNRESOLVED");
  if (environments.every(Boolean)) {
    const [wanted, used] = environments.map((each) => ({
      product: textIn(each?.spec.hardware?.product),
      architecture: textIn(each?.spec.hardware?.architecture),
    }));
    require(runner.hardware.includes(wanted.product), "HARDWARE_NOT_APPROVED");
    require(used.product === wanted.product, "HARDWARE_MISMATCH");
    require([used.architecture, "unknown"].includes(wanted.architecture), "ARCHITECTURE_MISMATCH");
  }

  const evidence = after.rawEvidence;
  require(evidence.length &&
    evidence.every((digest) => usable(digest, "Artifact")), "EVIDENCE_MISSING");
  require(!evidence.some(
    (digest) =>
      before.rawEvidence.includes(digest) ||
      decisionsOn(proof, digest).some(
        (other) => other.type === "rerun" && other.position < position,
      ),
  ), "EVIDENCE_REUSED");

  const [claimed, found] = [before.primary, after.primary];
  if (!claimed || !found) {
    // A run that failed has its reason already.
    require(before.status !== "passed" || after.status !== "passed", "METRIC_MISMATCH");
  } else if (before.metric !== after.metric) {
    reasons.push("METRIC_MISMATCH");
  } else {
    require(Math.abs(found.value - claimed.value) * 10_000 <=
      policy.json.toleranceBasisPoints * Math.abs(claimed.value), "OUTSIDE_TOLERANCE");
  }
  return { runner, reasons, result: after };
}

/** @param {Proof} proof @param {Held} run */
const rerunsOf = (proof, run) =>
  decisionsOn(proof, run.digest)
    .filter(({ type, target }) => type === "rerun" && target === run.digest)
    .map(({ position }) => judgeRerun(proof, run, position));

/** @param {Member} a @param {Member} b */
function independent(a, b) {
  // ASCII only, as in the ledger's own rule.
  const fold = (/** @type {string} */ name) =>
    name.replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, "").replace(/[A-Z]/g, (c) => c.toLowerCase());
  return (
    a.key !== b.key &&
    fold(a.organization) !== fold(b.organization) &&
    fold(a.host) !== fold(b.host)
  );
}

/** @param {Proof} proof @param {Held} run */
function assessRun(proof, run) {
  const unresolved = [];
  let hasSource = false;
  for (const { role, kinds, digest } of referencesOf(run)) {
    const manifest = find(proof, digest);
    if (!manifest?.standing.length || !kinds.includes(manifest.kind)) unresolved.push(role);
    else if (role === "implementation")
      hasSource =
        manifest.spec.projectRevision?.repository !== undefined || "source" in manifest.spec;
  }
  const reruns = rerunsOf(proof, run);
  const runners = reruns.filter(({ reasons }) => reasons.length === 0).map(({ runner }) => runner);

  const { status, primary, rawEvidence } = runFactsOf(run);
  let evidence = "reported";
  if (unresolved.length === 0 && hasSource && rawEvidence.length) evidence = "reproducible";
  if (runners.length) evidence = "verified";
  if (runners.some((a) => runners.some((b) => independent(a, b)))) evidence = "replicated";
  const value = primary ? display(primary) : undefined;
  return { evidence, status, value, unresolved, reruns: reruns.map(({ reasons }) => reasons) };
}

/** @param {Proof} proof @returns {Verdict} */
export function verdictOf(proof) {
  const record = proof.subject ? find(proof, proof.subject) : null;
  if (!record?.standing.length) return { present: false };
  const { digest, kind } = record;
  if (kind === "Statement") return { present: true, digest, kind };
  return {
    present: true,
    digest,
    kind,
    metadata: record.standing.at(-1).listing?.metadata,
    lifecycle: lifecycleOf(proof, digest),
    ...(referencesOf(record).length > 0 && assessRun(proof, record)),
  };
}

/** What a run measured, and its reruns. Null unless the proof is of a run. @param {Proof} proof */
export function provenRun(proof) {
  const run = proof.subject ? find(proof, proof.subject) : null;
  if (!run || run.kind === "Statement" || referencesOf(run).length === 0) return null;
  return { facts: runFactsOf(run), reruns: rerunsOf(proof, run) };
}
