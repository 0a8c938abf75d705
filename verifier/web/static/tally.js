// A run's reruns in words, as explain.cpp and readable.cpp in verifier/verdict give them.

import { counted } from "./dom.js";
import { readable, statusInWords } from "./records.js";

/** @typedef {NonNullable<ReturnType<typeof import("./verdict.js").provenRun>>} Run */
/** @typedef {Run["reruns"][number]} Rerun */

const mostDisagreementsShown = 3;
const disagreements = ["RESULT_NOT_PASSED", "OUTSIDE_TOLERANCE"];
const ofEvidence = ["EVIDENCE_MISSING", "EVIDENCE_REUSED"];

/** Whether it is the same experiment, with another result. @param {Rerun} rerun */
const disagrees = ({ reasons }) =>
  reasons.some((reason) => disagreements.includes(reason)) &&
  reasons.every((reason) => disagreements.includes(reason) || ofEvidence.includes(reason));

/** @param {Run["facts"]} original @param {Run["facts"]} result */
function findingOf({ primary: claimed }, { status, primary: found }) {
  if (status !== "passed" || !claimed || !found) return `did not pass (${statusInWords(status)})`;
  const percent = Math.abs((found.value - claimed.value) / claimed.value) * 100;
  const gap = percent < 1e15 ? `${percent.toFixed(percent < 10 ? 2 : 0)}% ` : "";
  const side = found.value > claimed.value ? "above" : "below";
  return `measured ${readable(found)}, ${gap}${side} ${readable(claimed)}`;
}

/** Each text is empty if it has nothing to say. @param {Run} run */
export function tallyOf({ facts, reruns }) {
  const agreed = reruns.filter(({ reasons }) => reasons.length === 0).length;
  const disagreeing = reruns.filter(disagrees);
  const other = reruns.length - agreed - disagreeing.length;
  const all = counted(reruns.length, "rerun");
  const parts = [
    reruns.length && `${agreed} of ${all} agreed`,
    disagreeing.length && `${disagreeing.length} disagreed`,
    other && `${other} tested something else or did not count`,
  ];
  return {
    text: parts.filter(Boolean).join(", "),
    dispute: disagreeing.length ? `${disagreeing.length} of ${all} disagreed` : "",
    findings: disagreeing
      .slice(-mostDisagreementsShown)
      .reverse()
      .map(({ result }) => `A rerun ${findingOf(facts, result)}.`),
  };
}
