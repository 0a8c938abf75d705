// Requests to the daemon. Whatever else answers, or nothing, proves nothing about the ledger.

import { uncheckable } from "./failure.js";

/** @import { Json } from "./json.js" */

const secondsToAnswer = 20;

/** @param {string} text @returns {Json} */
function jsonOrNull(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/**
 * Returns a whole reply, or throws an uncheckable Failure. `json` is null if the text is not JSON.
 * @param {string} path @param {RequestInit} options
 */
export async function ask(path, options = {}) {
  const signal = AbortSignal.timeout(secondsToAnswer * 1000);
  try {
    const response = await fetch(path, { ...options, signal });
    const text = await response.text();
    return { status: response.status, text, json: jsonOrNull(text) };
  } catch {
    throw uncheckable(
      "UNREACHABLE",
      signal.aborted
        ? `the server did not answer within ${secondsToAnswer} seconds`
        : "the server could not be reached",
    );
  }
}
