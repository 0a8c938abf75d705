// Plays a dishonest log: builds a tree and a map around any entries, and signs the checkpoint.

import { createHash, sign } from "node:crypto";

import { bigEndian, join, toBase64 } from "../../../verifier/web/static/bytes.js";
import { canonical } from "../../../verifier/web/static/json.js";

const hash = (...parts) =>
  createHash("sha256")
    .update(join(...parts))
    .digest();

/** The root, and the inclusion proof of the leaf at `index`. */
function tree(leaves, index) {
  if (leaves.length === 1) return { root: leaves[0], proof: [] };
  const split = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  const [left, right] = [
    tree(leaves.slice(0, split), index),
    tree(leaves.slice(split), index - split),
  ];
  const proof = index < split ? [...left.proof, right.root] : [...right.proof, left.root];
  return { root: hash([1], left.root, right.root), proof };
}

/** The root, and the path and the leaf that `key` leads to. */
function trie(leaves, key, bit = 0) {
  if (leaves.length === 1) return { root: hash([2], leaves[0]), path: [], leaf: leaves[0] };
  const side = (bytes) => (bytes[bit >> 3] >> (7 - (bit % 8))) & 1;
  const halves = [0, 1].map((half) => leaves.filter((leaf) => side(leaf) === half));
  if (halves.some((half) => half.length === 0)) return trie(leaves, key, bit + 1);
  const below = halves.map((half) => trie(half, key, bit + 1));
  const [taken, other] = [below[side(key)], below[1 - side(key)]];
  const root = hash([3, bit], below[0].root, below[1].root);
  return { root, path: [[bit], other.root, ...taken.path], leaf: taken.leaf };
}

/** Makes every hash in an edited bundle right again. Its last entry must be the Index. */
export function reseal(bundle, logKeyPem) {
  const leaves = Object.entries(bundle.lookups)
    .filter(([, { entries }]) => entries.length > 0)
    .map(([key, { entries }]) =>
      join(
        hash(key),
        entries.reduce(
          (list, position) => hash([4], list, bigEndian(position, 8)),
          new Uint8Array(32),
        ),
      ),
    );
  const last = bundle.entries.at(-1);
  for (const [key, { entries }] of Object.entries(bundle.lookups)) {
    const { root, path, leaf } = trie(leaves, hash(key));
    bundle.lookups[key] = { entries, path: toBase64(join(...path)) };
    if (entries.length === 0) bundle.lookups[key].neighbor = toBase64(leaf);
    last.entry.root = `sha256:${root.toString("hex")}`;
  }

  const hashes = Array.from({ length: last.index + 1 }, () => hash("another entry"));
  for (const { index, entry } of bundle.entries) hashes[index] = hash([0], canonical(entry));
  for (const item of bundle.entries) item.proof = toBase64(join(...tree(hashes, item.index).proof));

  const [origin] = bundle.checkpoint.split("\n");
  const keyId = Buffer.from(bundle.checkpoint.split(" ").at(-1), "base64").subarray(0, 4);
  const body = `${origin}\n${hashes.length}\n${toBase64(tree(hashes, 0).root)}\n`;
  bundle.checkpoint = `${body}\n— ${origin} ${toBase64(join(keyId, sign(null, join(body), logKeyPem)))}\n`;
}
