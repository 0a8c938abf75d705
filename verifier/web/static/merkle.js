// Inclusion in the log's tree (RFC 6962), and lookups in its map (ledger/map/map.hpp).

import { bigEndian, chunks, equal, sha256, toHex } from "./bytes.js";

/** @import { Bytes } from "./bytes.js" */

/**
 * @param {{size: number, root: Bytes}} head @param {number} index @param {string} entry
 * @param {Bytes} proof The siblings' hashes, from the leaf up.
 */
export async function isIncluded(head, index, entry, proof) {
  const siblings = chunks(proof, 32);
  if (!siblings || index >= head.size) return false;
  const goesLeft = [];
  for (let [at, size] = [index, head.size]; size > 1;) {
    let left = 1;
    while (left * 2 < size) left *= 2;
    goesLeft.unshift(at < left);
    [at, size] = at < left ? [at, left] : [at - left, size - left];
  }
  if (siblings.length !== goesLeft.length) return false;
  let hash = await sha256([0], entry);
  for (const [i, sibling] of siblings.entries())
    hash = await (goesLeft[i] ? sha256([1], hash, sibling) : sha256([1], sibling, hash));
  return equal(hash, head.root);
}

/**
 * Whether the map holds exactly `positions` under `key`; none means that the key is absent.
 * @param {string} root A digest. @param {string} key @param {number[]} positions
 * @param {Bytes} path From the root down: each node's bit and its other child's hash.
 * @param {Bytes} neighbor For an absent key: the key hash and list hash of the leaf reached.
 */
export async function mapHolds(root, key, positions, path, neighbor) {
  const steps = chunks(path, 33);
  const absent = positions.length === 0;
  const keyHash = await sha256(key);
  if (!steps || neighbor.length !== (absent ? 64 : 0)) return false;
  if (absent && equal(neighbor.slice(0, 32), keyHash)) return false;
  let list = new Uint8Array(32);
  for (const position of positions) list = await sha256([4], list, bigEndian(position, 8));
  let hash = await (absent ? sha256([2], neighbor) : sha256([2], keyHash, list));
  for (const step of steps.reverse()) {
    const [bit, sibling] = [step[0], step.slice(1)];
    const right = (keyHash[bit >> 3] >> (7 - (bit % 8))) & 1;
    hash = await (right ? sha256([3, bit], sibling, hash) : sha256([3, bit], hash, sibling));
  }
  return `sha256:${toHex(hash)}` === root;
}
