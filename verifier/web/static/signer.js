// The reader's signing key. It is kept in IndexedDB, and no script can read its secret half.

import { publicKeyOf } from "./keys.js";

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {IDBTransactionMode} mode */
async function keys(mode) {
  const opening = indexedDB.open("kledger");
  opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
  return (await resultOf(opening)).transaction("keys", mode).objectStore("keys");
}

/** @param {CryptoKeyPair} pair */
async function signerOf({ publicKey, privateKey }) {
  const raw = new Uint8Array(await crypto.subtle.exportKey("raw", publicKey));
  return { key: await publicKeyOf(raw), secret: privateKey };
}

/** Null if this browser has never signed. */
export async function existingSigner() {
  const pair = await resultOf((await keys("readonly")).get("notes"));
  return pair ? signerOf(pair) : null;
}

export async function ownSigner() {
  const fresh = await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]);
  // One transaction, so that two tabs agree on one key.
  const store = await keys("readwrite");
  const kept = await resultOf(store.get("notes"));
  if (!kept) await resultOf(store.add(fresh, "notes"));
  return signerOf(kept ?? fresh);
}
