/** Why a check did not pass. `code` is the one that `kledger verify` gives. */
export class Failure extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {boolean} proven True if the input is false; false if it merely could not be checked.
   */
  constructor(code, message, proven = true) {
    super(message);
    this.code = code;
    this.proven = proven;
  }
}

/** @param {string} code @param {string} message */
export const uncheckable = (code, message) => new Failure(code, message, false);

/** For what a later release may define. Never a sign of tampering. @param {string} what */
export const upgradeNeeded = (what) =>
  uncheckable("UPGRADE_NEEDED", `${what} is unknown to this release`);

/**
 * @param {unknown} holds @param {string} code @param {string} message
 * @returns {asserts holds}
 */
export function insist(holds, code, message) {
  if (!holds) throw new Failure(code, message);
}
