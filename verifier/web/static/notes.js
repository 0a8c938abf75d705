// Posts attestations, reports and withdrawals, signed in the browser.

import { element, messageOf, textOf } from "./dom.js";
import { existingSigner, ownSigner } from "./signer.js";
import { newNonce, signStatement } from "./statement.js";

/** @import { Json } from "./json.js" */

// One nonce for the page's life makes a retry the same statement, so it cannot land twice.
const nonce = newNonce();

/**
 * Reloads the page once the statement is in the log.
 * @param {string} type @param {string[]} notes Subjects after the run. @param {Json} fields
 * @param {HTMLButtonElement} button @param {HTMLOutputElement} output
 */
async function post(type, notes, fields, button, output) {
  button.disabled = true;
  output.value = "Signing…";
  try {
    const predicate = { ...fields, nonce, origin: document.body.dataset.origin };
    const subjects = [textOf("digest") ?? "", ...notes];
    const envelope = await signStatement(type, subjects, predicate, await ownSigner());
    const response = await fetch("/v1/entries", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(envelope),
    });
    if (!response.ok) throw new Error((await response.json()).detail);
    button.form?.reset();
    history.replaceState(null, "", `${location.pathname}#replications`);
    location.reload();
  } catch (error) {
    output.value = `Could not post: ${messageOf(error)}`;
    button.disabled = false;
  }
}

/** @param {HTMLFormElement} form */
function fieldsIn(form) {
  const filled = [...new FormData(form)].map(([name, value]) => [
    name,
    String(value).trim().toWellFormed(),
  ]);
  const { value, unit, ...fields } = Object.fromEntries(filled.filter(([, text]) => text));
  return value ? { ...fields, measured: { value: Number(value), unit: unit ?? "" } } : fields;
}

async function offerWithdrawals() {
  const notes = [...document.querySelectorAll("article")].filter((note) => note.dataset.signer);
  // Where storage is blocked there is no key, and so no note of the reader's own.
  const signer = notes.length > 0 && (await existingSigner().catch(() => null));
  for (const note of notes) {
    if (!signer || note.dataset.signer !== signer.key.fingerprint) continue;
    const button = element("button", "quiet", "Withdraw your note");
    const output = element("output", "");
    button.addEventListener("click", () =>
      post("withdrawal", [note.dataset.statement ?? ""], {}, button, output),
    );
    note.append(element("p", "actions", button, output));
  }
}

export async function startNotes() {
  if (!isSecureContext) return;
  for (const form of document.forms) {
    const { type } = form.dataset;
    const [button, output] = [form.querySelector("button"), form.querySelector("output")];
    if (!type || !button || !output) continue;
    form.hidden = false;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      post(type, [], fieldsIn(form), button, output);
    });
  }
  await offerWithdrawals();
}
