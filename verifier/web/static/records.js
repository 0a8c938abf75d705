// The forms of entries and manifests, and what the rules read from a run.

import { insist, unknownType } from "./failure.js";
import {
  array,
  ascends,
  digestIn,
  integer,
  isDigest,
  isObject,
  isUuid,
  matching,
  object,
  oneOf,
  requireWithinLimits,
  text,
  textIn,
} from "./json.js";

/** @import { Json, Shape } from "./json.js" */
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

const mostListingBytes = 60 * 1024;
const mostManifestBytes = 1024 * 1024;
const mostArtifactBytes = 16 * 1024 * 1024;

/** A time that exists, in UTC with milliseconds. @type {Shape} */
const isTime = (value) =>
  matching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/)(value) && new Date(value).toJSON() === value;

const credit = text(0, 1000);
const isListing = object(
  { metadata: isObject },
  {
    ids: (ids) => array(isUuid, 1, 64)(ids) && ascends(ids),
    source: credit,
    attribution: credit,
    license: credit,
    project: credit,
    published: (day) => isTime(`${textIn(day)}T00:00:00.000Z`),
  },
);
const stamp = { kind: text(), at: isTime };
const admission = { ...stamp, digest: isDigest, by: integer(0, 2 ** 53) };
const entryShapes = new Map([
  ["Index", object({ ...stamp, root: isDigest })],
  ["Statement", object({ ...stamp, digest: isDigest })],
  ["Artifact", object(admission, { size: integer(0, mostArtifactBytes) })],
]);
for (const kind of manifestKinds)
  entryShapes.set(kind, object({ ...admission, listing: isObject }));

/** @param {Json} entry */
export function requireEntry(entry) {
  const shape = entryShapes.get(entry.kind);
  if (!shape && typeof entry.kind === "string") throw unknownType(`the entry kind ${entry.kind}`);
  if (manifestKinds.includes(entry.kind)) {
    insist(isListing(entry.listing), "BAD_LISTING", "a listing is malformed");
    requireWithinLimits(entry.listing, mostListingBytes, "a listing");
  }
  insist(shape?.(entry), "BAD_ENTRY", "a log entry is malformed");
}

/** @param {Json} record */
export function requireManifest(record) {
  insist(
    object({ apiVersion: () => true, kind: () => true, spec: isObject })(record),
    "BAD_RECORD",
    "a manifest is not {apiVersion, kind, spec}",
  );
  requireWithinLimits(record, mostManifestBytes, "a manifest");
  const { apiVersion, kind } = record;
  if (apiVersion !== "kernelindex.dev/v1alpha1" || !manifestKinds.includes(kind))
    throw unknownType(`the manifest kind ${textIn(kind)} of ${textIn(apiVersion)}`);
}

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

/** @param {Json} spec @returns {Measurement | null} */
function primaryOf(spec) {
  if (!("timing" in spec)) {
    const first = Array.isArray(spec.measurements) ? spec.measurements[0] : null;
    if (typeof first?.value !== "number") return null;
    const [metric, statistic, unit] = [first.metric, first.statistic, first.unit].map(textIn);
    return { metric, statistic, unit, value: first.value };
  }
  const statistic = textIn(spec.timing?.primaryStatistic);
  const { mean, median } = spec.timing?.latencyNs ?? {};
  const value = (statistic === "mean" ? [mean, median] : [median, mean]).find(
    (each) => typeof each === "number",
  );
  return value === undefined ? null : { metric: "latency", statistic, unit: "ns", value };
}

/**
 * All that the rules read from a run. Schemas are checked on admission only, so a member that is
 * malformed, or that the record's kind lacks, reads as absent.
 * @param {{kind: string, spec: Json} | null} record
 */
export function runFactsOf(record) {
  const run = record && record.kind in roles ? record.spec : {};
  const benchmark = record?.kind === "BenchmarkRun" ? run : {};
  const { timing, evidence } = benchmark;
  const primary = primaryOf(run);
  return {
    status: textIn(run.status),
    primary,
    metric: primary ? `${primary.metric}:${primary.statistic}:${primary.unit}` : "none",
    workload: digestIn(run.workloadDigest),
    implementation: digestIn(benchmark.implementationDigest),
    protocol: digestIn(benchmark.protocolDigest),
    environment: digestIn(benchmark.environmentDigest),
    /** @type {string[]} */
    rawEvidence: [timing?.rawSamples, evidence?.rawSamples, evidence?.logs]
      .map((reference) => reference?.digest)
      .filter(isDigest),
  };
}

/** @param {Json} spec An environment's. Its `form` is undefined if it states none. */
export function hardwareOf({ hardware }) {
  const forms = Object.entries({ PCIe: /pcie/i, NVL: /nvl/i, SXM: /sxm|hbm3/i });
  return {
    product: textIn(hardware?.product),
    architecture: textIn(hardware?.architecture),
    form: forms.find(([, pattern]) => pattern.test(textIn(hardware?.formFactor)))?.[0],
  };
}

export const isTimeUnit = oneOf("ns", "us", "\u00b5s", "\u03bcs", "ms", "s");

/** @param {string} unit */
export const unitInWords = (unit) => unit.replace(/_s$/, "/s");

/** Spells it exactly as the ledger does, since the page is held to it. @param {Measurement} measurement */
export function display({ unit, value }) {
  const ns = unit === "s" ? value * 1e9 : value;
  if (!["ns", "s"].includes(unit) || !Number.isFinite(ns)) return `${value} ${unit}`;
  if (ns < 1e3) return `${Math.floor(ns + 0.5)} ns`;
  const [divisor, name] = ns < 1e6 ? [1e3, "µs"] : ns < 1e9 ? [1e6, "ms"] : [1e9, "s"];
  const scaled = ns / divisor;
  // From 1e21 up, toFixed() would write an exponent.
  return `${scaled < 1e21 ? scaled.toFixed(scaled < 10 ? 2 : 1) : `${BigInt(scaled)}.0`} ${name}`;
}

/** As the pages show it: verifier/verdict/readable.cpp. @param {Measurement} measured */
export function readable(measured) {
  const { unit, value } = measured;
  if (["ns", "s"].includes(unit)) return display(measured);
  const steps = value >= 1000 ? 1 : 10;
  const rounded = value >= 100 ? Math.round(value * steps) / steps : value;
  const number = rounded >= 1 && rounded < 1e15 ? rounded.toLocaleString("en-US") : rounded;
  return `${number} ${unitInWords(unit)}`;
}

/** A serving run that succeeded is "valid". @param {{status: string}} facts */
export const hasFailed = ({ status }) => !["passed", "valid"].includes(status);

/** @param {Measurement} measured */
export function metricInWords({ metric, statistic, unit }) {
  // KernelIndex ends a metric's name with its unit.
  const ending = metric.endsWith("_tps") ? "_tps" : `_${unit}`;
  const name = statusInWords(metric.endsWith(ending) ? metric.slice(0, -ending.length) : metric);
  return ["reported", "unspecified"].includes(statistic) ? name : `${statistic} ${name}`;
}

/** @param {string} status */
export const statusInWords = (status) => status.replaceAll("_", " ");
