// How a check ended, in words. Only this file decides what is green.

import { capitalised, counted, messageOf, minuteOf } from "./dom.js";
import { Failure } from "./failure.js";
import { textIn } from "./json.js";
import { hasFailed, readable, statusInWords } from "./records.js";
import { tallyOf } from "./tally.js";
import { find } from "./verdict.js";

/** @import { Doubt } from "./doubts.js" */
/** @import { Inquiry } from "./inquiry.js" */
/** @import { Json } from "./json.js" */
/** @import { Proof } from "./proof.js" */
/**
 * @typedef {object} Outcome
 * @property {"checking" | "passed" | "ended" | "doubted" | "absent" | "failed" | "unknown"} state
 * @property {string} title
 * @property {string} detail
 * @property {string[]} findings
 * @property {boolean} [hasUnreadNotes]
 */
/** @typedef {{gist: string, text: string}} Caveat Its gist follows "Authentic, but". */

const mostDoubtsListed = 6;

/** @param {Json} metadata */
export const titleIn = (metadata) =>
  typeof metadata?.title === "string" ? metadata.title : textIn(metadata?.name);

/** A statement's is its type, as in "Report". @param {Inquiry} inquiry */
export const titleOf = ({ statement, verdict }) =>
  statement ? capitalised(statement.type) : titleIn(verdict.metadata) || textIn(verdict.kind);

/** A run with no measurement has its status instead. @param {{run: Inquiry["run"]}} inquiry */
export const valueOf = ({ run }) =>
  run?.facts.primary
    ? readable(run.facts.primary)
    : run
      ? statusInWords(run.facts.status)
      : undefined;

/** @param {Inquiry} inquiry */
export const publisherLine = ({ verdict: { publisher } }) =>
  publisher && `${publisher.name} (${publisher.role}), key ${publisher.key}`;

/** The first time is only the log's word. Each of the others is a witness's own. @param {Proof} proof */
function asOf(proof) {
  const { size } = proof.checkpoint;
  return [
    `As of size ${size}, ${minuteOf(proof.item(size - 1).entry.at)}.`,
    ...proof.cosignatures.map(
      ({ witness, time }) => `Cosigned by ${witness} at ${minuteOf(time)}.`,
    ),
  ].join(" ");
}

/** @param {Doubt[]} doubts */
function inWords(doubts) {
  const listed = doubts.slice(0, mostDoubtsListed).map(({ finding }) => `${capitalised(finding)}.`);
  const more = doubts.length - listed.length;
  return more
    ? [...listed, `There ${more > 1 ? "are" : "is"} ${counted(more, "more doubt")}.`]
    : listed;
}

/** @param {Proof} proof */
const whyAbsent = (proof) =>
  proof.subject && find(proof, proof.subject)
    ? "It no longer stands: the key that admitted it was revoked as compromised."
    : "The proof shows that the ledger has no such record.";

/**
 * It is green only if nothing speaks against the record, and nothing went unread.
 * @param {Inquiry} inquiry @param {Caveat[]} caveats @param {string[]} remarks These leave it green.
 * @returns {Outcome}
 */
export function outcomeOf(inquiry, caveats = [], remarks = []) {
  const { proof, verdict, run, unchecked, hasUnreadNotes } = inquiry;
  const detail = asOf(proof);
  const said = [...caveats.map(({ text }) => text), ...remarks];
  if (!verdict.present) {
    const title = "Not in this ledger";
    return { state: "absent", title, detail, findings: [whyAbsent(proof), ...said] };
  }
  const tally = run && tallyOf(run);
  const failed = run && hasFailed(run.facts);
  const decided = inquiry.doubts.filter(({ about }) => about);
  const why = hasUnreadNotes ? " The run has too many notes to read unasked." : "";
  const findings = [
    ...(failed ? [`Its status is ${statusInWords(run.facts.status)}.`] : []),
    ...(tally?.text ? [`${tally.text}.`, ...tally.findings] : []),
    ...inWords(decided),
    ...(unchecked.length ? [`Not checked: ${unchecked.join(", and ")}.${why}`] : []),
    ...said,
  ];
  const ending = verdict.lifecycle !== "active" && verdict.lifecycle;
  const gist = [
    ending,
    failed && "the run failed",
    tally?.dispute,
    decided.length && "in doubt",
    caveats[0]?.gist,
    unchecked.length && "not fully checked",
  ].find(Boolean);
  return {
    state: ending ? "ended" : gist ? "doubted" : "passed",
    title: gist ? `Authentic, but ${gist}` : "Proof checked in your browser",
    detail,
    findings,
    hasUnreadNotes,
  };
}

/** @param {unknown} error @returns {Outcome} */
export function outcomeOfError(error) {
  const { code = "", proven = false } = error instanceof Failure ? error : {};
  return {
    state: proven ? "failed" : "unknown",
    title: proven ? "Verification failed" : "Could not check",
    detail: `${code && `${code}: `}${messageOf(error)}.`,
    findings: ["UNTRUSTED_CHECKPOINT", "WRONG_GENESIS"].includes(code)
      ? ["The trust file is for another ledger of this name, or this one is forged."]
      : [],
  };
}

/** The outcome of several checks is that of the worst. @param {Outcome[]} outcomes @returns {Outcome} */
export function outcomeOfAll(outcomes) {
  const worstFirst = /** @type {const} */ ([
    ["failed", "failed verification"],
    ["absent", "not in this ledger"],
    ["unknown", "could not be checked"],
    ["ended", "retracted, superseded or erased"],
    ["doubted", "authentic, with a warning"],
    ["passed", "passed"],
  ]);
  const counts = worstFirst
    .map(([state, words]) => ({
      state,
      words,
      count: outcomes.filter((each) => each.state === state).length,
    }))
    .filter(({ count }) => count > 0);
  const passed = counts.find(({ state }) => state === "passed")?.count ?? 0;
  const all = outcomes.length;
  return {
    state: counts[0].state,
    title:
      passed === all
        ? `All ${all} checked in your browser`
        : `${all - passed} of ${all} did not pass`,
    detail: outcomes.find(({ state }) => state !== "failed" && state !== "unknown")?.detail ?? "",
    findings: passed === all ? [] : counts.map(({ count, words }) => `${count} ${words}.`),
  };
}
