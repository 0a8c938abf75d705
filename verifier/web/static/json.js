// JSON as the ledger reads and writes it, and checks of a value's shape.

import { fromBase64, sha256, toHex } from "./bytes.js";
import { Failure, insist } from "./failure.js";

/** @typedef {any} Json */

/** RFC 8785. @param {Json} value @returns {string} */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const member = (/** @type {string} */ key) => `${JSON.stringify(key)}:${canonical(value[key])}`;
  return `{${Object.keys(value).sort().map(member).join(",")}}`;
}

/** @param {Json} value */
export const digestOf = async (value) => `sha256:${toHex(await sha256(canonical(value)))}`;

/**
 * JSON.parse, less what two readers could understand differently.
 * @param {string} source @returns {Json}
 */
export function parseJson(source) {
  let value;
  try {
    value = JSON.parse(source);
  } catch {
    throw new Failure("BAD_JSON", "it is not JSON");
  }
  /** @type {Set<string>[]} */
  const open = [];
  const tokens = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]|-?\d[\d.eE+-]*/g;
  for (const [token, quoted, colon] of source.matchAll(tokens)) {
    if (token === "{") {
      open.push(new Set());
    } else if (token === "}") {
      open.pop();
    } else if (quoted) {
      const string = JSON.parse(quoted);
      insist(string.isWellFormed() && !string.includes("\0"), "BAD_JSON", "a text is malformed");
      if (!colon) continue;
      const keys = open[open.length - 1];
      insist(!keys.has(string), "DUPLICATE_KEY", `the key ${quoted} appears twice`);
      keys.add(string);
    } else {
      const number = Number(token);
      const exact = () =>
        /[.eE]/.test(token) || String(number) === token || BigInt(number) === BigInt(token);
      insist(Number.isFinite(number) && exact(), "BAD_NUMBER", `a double cannot hold ${token}`);
    }
  }
  return value;
}

/** @typedef {(value: Json) => boolean} Shape */

/** @type {Shape} */
export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);
/** @type {Shape} */
export const isBoolean = (value) => typeof value === "boolean";
/** @type {Shape} */
export const isBase64 = (value) => typeof value === "string" && fromBase64(value) !== null;
/** @param {RegExp} pattern @returns {Shape} */
export const matching = (pattern) => (value) => typeof value === "string" && pattern.test(value);
export const isDigest = matching(/^sha256:[0-9a-f]{64}$/);
export const isUuid = matching(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
/** @param {...Json} options @returns {Shape} */
export const oneOf =
  (...options) =>
  (value) =>
    options.includes(value);
/** @returns {Shape} */
export const integer =
  (least = 0, most = 2 ** 53) =>
  (value) =>
    Number.isInteger(value) && value >= least && value <= most;
/** Lengths are in characters. @returns {Shape} */
export const text =
  (fewest = 0, most = Infinity) =>
  (value) =>
    typeof value === "string" && integer(fewest, most)([...value].length);
/** @param {Shape} item @returns {Shape} */
export const array =
  (item, fewest = 0, most = Infinity) =>
  (value) =>
    Array.isArray(value) &&
    integer(fewest, most)(value.length) &&
    value.every((each) => item(each));

/**
 * An object with no members but these.
 * @param {Record<string, Shape>} required @param {Record<string, Shape>} optional @returns {Shape}
 */
export function object(required, optional = {}) {
  const shapes = new Map(Object.entries({ ...required, ...optional }));
  return (value) =>
    isObject(value) &&
    Object.keys(required).every((key) => Object.hasOwn(value, key)) &&
    Object.entries(value).every(([key, member]) => shapes.get(key)?.(member));
}
