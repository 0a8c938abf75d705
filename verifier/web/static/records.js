// The forms of entries and manifests, and what the rules read from a run.

import { insist, upgradeNeeded } from "./failure.js";
import {
  array,
  integer,
  isDigest,
  isObject,
  isUuid,
  matching,
  object,
  oneOf,
  text,
} from "./json.js";

/** @import { Json } from "./json.js" */
/** @typedef {{metric: string, statistic: string, unit: string, value: number}} Measurement */

export const manifestKinds = [
  "OperationSpec",
  "WorkloadCase",
  "WorkloadSuite",
  "SoftwareProject",
  "ImplementationRevision",
  "BenchmarkProtocol",
  "ExecutionEnvironment",
  "BenchmarkRun",
  "ModelRevision",
  "ServingStackRevision",
  "ServingConfiguration",
  "ServingWorkload",
  "ServingRun",
];

const credit = text(0, 1000);
const listing = object(
  { metadata: isObject },
  {
    ids: array(isUuid, 1, 64),
    source: credit,
    attribution: credit,
    license: credit,
    project: credit,
    published: matching(/^\d{4}-\d\d-\d\d$/),
  },
);
const stamp = { kind: text(), at: matching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/) };
const admission = { ...stamp, digest: isDigest, by: integer() };
const entryShapes = new Map([
  ["Index", object({ ...stamp, root: isDigest })],
  ["Statement", object({ ...stamp, digest: isDigest })],
  ["Artifact", object(admission)],
]);
for (const kind of manifestKinds) entryShapes.set(kind, object({ ...admission, listing }));

/** @param {Json} entry */
export function requireEntry(entry) {
  const shape = entryShapes.get(entry.kind);
  if (!shape && typeof entry.kind === "string") throw upgradeNeeded(`the entry kind ${entry.kind}`);
  insist(shape?.(entry), "BAD_ENTRY", "a log entry is malformed");
}

/** @param {Json} record */
export function requireManifest(record) {
  insist(
    object({ apiVersion: text(), kind: text(), spec: isObject })(record),
    "BAD_RECORD",
    "a manifest is not {apiVersion, kind, spec}",
  );
  if (record.apiVersion !== "kernelindex.dev/v1alpha1" || !oneOf(...manifestKinds)(record.kind))
    throw upgradeNeeded(`the manifest kind ${record.kind} of ${record.apiVersion}`);
}

/** A malformed digest reads as zero, which names nothing. @param {Json} value @returns {string} */
export const digestIn = (value) => (isDigest(value) ? value : `sha256:${"0".repeat(64)}`);

/** @type {Record<string, Record<string, string[]>>} The kinds that each role of a run accepts. */
const roles = {
  BenchmarkRun: {
    implementation: ["ImplementationRevision"],
    workload: ["WorkloadCase", "WorkloadSuite"],
    protocol: ["BenchmarkProtocol"],
    environment: ["ExecutionEnvironment"],
  },
  ServingRun: {
    model: ["ModelRevision"],
    configuration: ["ServingConfiguration"],
    workload: ["ServingWorkload"],
  },
};

/** Empty unless it is a run. @param {{kind: string, spec: Json}} record */
export const referencesOf = ({ kind, spec }) =>
  Object.entries(roles[kind] ?? {}).map(([role, kinds]) => ({
    role,
    kinds,
    digest: digestIn(spec[`${role}Digest`]),
  }));

/** @param {{kind: string, spec: Json}} record @returns {string[]} */
export const rawEvidenceOf = ({ kind, spec }) =>
  [spec.timing?.rawSamples, spec.evidence?.rawSamples, spec.evidence?.logs]
    .map((reference) => reference?.digest)
    .filter((digest) => kind === "BenchmarkRun" && isDigest(digest));

/** @param {Json} spec @returns {Measurement | null} */
export function primaryOf(spec) {
  if (!("timing" in spec)) {
    const first = spec.measurements?.[0];
    return typeof first?.value === "number" ? first : null;
  }
  const statistic = spec.timing?.primaryStatistic;
  const { mean, median } = spec.timing?.latencyNs ?? {};
  const value = (statistic === "mean" ? [mean, median] : [median, mean]).find(
    (each) => typeof each === "number",
  );
  return value === undefined ? null : { metric: "latency", statistic, unit: "ns", value };
}

/** @param {Json} spec */
export function metricOf(spec) {
  const primary = primaryOf(spec);
  return primary ? `${primary.metric}:${primary.statistic}:${primary.unit}` : "none";
}

/** As KernelIndex prints it. @param {Measurement} measurement */
export function display({ unit, value }) {
  const ns = unit === "s" ? value * 1e9 : value;
  if (!["ns", "s"].includes(unit) || !Number.isFinite(ns)) return `${value} ${unit}`;
  if (ns < 1e3) return `${Math.round(ns)} ns`;
  const [divisor, name] = ns < 1e6 ? [1e3, "µs"] : ns < 1e9 ? [1e6, "ms"] : [1e9, "s"];
  return `${(ns / divisor).toFixed(ns / divisor < 10 ? 2 : 1)} ${name}`;
}
