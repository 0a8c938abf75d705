// The panel on the daemon's page of a record: it fetches the proofs, and holds the page to them.

import { capitalised, byId, textOf } from "./dom.js";
import { Failure, insist, uncheckable } from "./failure.js";
import { claimsToBeProof, inquire, mostNotesUnasked } from "./inquiry.js";
import { canonical, digestOf, isUuid, parseJson } from "./json.js";
import { neutralised } from "./neutralised.js";
import { outcomeOf, publisherLine, titleOf, valueOf } from "./outcome.js";
import { runPanel } from "./panel.js";
import { Proof } from "./proof.js";
import { readRef } from "./ref.js";
import { ask } from "./server.js";
import { tallyOf } from "./tally.js";
import { startTrustForm } from "./trust-form.js";

/** @import { Inquiry, Source } from "./inquiry.js" */
/** @import { Job } from "./panel.js" */
/** @import { Trust } from "./trust.js" */

const bytesToProveANote = 2048;

const refInAddress = () => readRef(decodeURIComponent(location.pathname)) ?? "";

/** @param {string} ref @param {Record<string, string>} query */
async function fetchProof(ref, query = {}, bytes = 0) {
  const search = String(new URLSearchParams(query));
  const path = `/v1/records/${ref}/proof${search && `?${search}`}`;
  const { status, text, json } = await ask(path, {}, bytes);
  if (status !== 200) throw uncheckable("NO_PROOF", `the server gave no proof (status ${status})`);
  if (!claimsToBeProof(json))
    throw uncheckable("NO_PROOF", "the reply is not a proof; a proxy may have answered instead");
  return text;
}

/** The server's word is safe to take here, since unread notes are said to be so. @param {string} run */
async function countNotes(run) {
  const { json } = await ask(`/v1/records/${run}?limit=1`);
  const counts = ["attestationCount", "reportCount", "withdrawnNotes", "hiddenNotes"];
  return counts.reduce((sum, name) => sum + (Number(json?.[name]) || 0), 0);
}

/** @param {Trust} trust @returns {Source} */
function daemon(trust) {
  // Otherwise these could be as of an earlier, witnessed checkpoint than the record's own proof.
  const query = { latest: String(trust.quorum === "none") };
  return {
    prove: (digest) => fetchProof(digest, query),
    async proveNotes(digest, run, howeverMany) {
      const count = await countNotes(run);
      if (count > mostNotesUnasked && !howeverMany) return null;
      return fetchProof(digest, { ...query, notes: "true" }, count * bytesToProveANote);
    },
  };
}

/** @param {string} kind */
const leadsOf = (kind) =>
  [...document.querySelectorAll(`[data-bearing=${kind}]`)].map((lead) => ({
    words: lead.textContent ?? "",
    about: lead.getAttribute("data-about"),
  }));

/**
 * Returns the proven doubts that have no banner, and the banners that no proof accounts for. A
 * banner must be about the same record as its doubt, and must say it in the words that are seen.
 * @param {Inquiry} inquiry
 */
function compareWarnings({ doubts }) {
  const unproven = leadsOf("doubt");
  const isAbridged = leadsOf("more-reports").length > 0;
  const hidden = [];
  for (const { ground, finding, about } of doubts.filter((doubt) => doubt.about)) {
    const place = unproven.findIndex(
      (lead) => lead.about === about && lead.words.startsWith(capitalised(finding)),
    );
    if (place >= 0) unproven.splice(place, 1);
    else if (!isAbridged || ground !== "report_upheld") hidden.push(finding);
  }
  return { hidden, unproven };
}

/** Reads the words that the reader sees, not a copy of them. @param {Inquiry} inquiry */
async function requirePageAgrees(inquiry) {
  const { proof, verdict, run } = inquiry;
  const ref = refInAddress();
  insist(verdict.present, "PAGE_MISMATCH", "the proof says that the ledger has no such record");
  insist(
    isUuid(ref) ? proof.bundle.ref === ref : verdict.digest?.startsWith(ref),
    "PAGE_MISMATCH",
    "the proof is of another record than this address names",
  );
  // The ledger may have moved on since the page was made, or its witnesses may lag. Neither is a lie.
  const grown = inquiry.newestSize > Number(document.body.dataset.size);
  const lags = proof.checkpoint.size < Number(document.body.dataset.size);
  const agree = (/** @type {string} */ what, /** @type {unknown} */ same, mayChange = false) => {
    if (same) return;
    if (grown && mayChange)
      throw uncheckable("PAGE_STALE", `the ledger has grown, and ${what}; reload`);
    if (lags && mayChange)
      throw uncheckable("QUORUM_NOT_MET", `the newest entries await their witnesses, and ${what}`);
    throw new Failure("PAGE_MISMATCH", what);
  };
  const { metadata } = verdict;
  const [title, value] = [titleOf(inquiry), valueOf(inquiry)];
  for (const [id, proven] of Object.entries({ ...verdict, title, value })) {
    if (proven === undefined) continue;
    const mayChange = ["title", "evidence", "lifecycle"].includes(id);
    if (mayChange || ["digest", "kind", "value"].includes(id))
      agree(
        `the proof gives the ${id} as ${proven}, not ${textOf(id)}`,
        textOf(id) === neutralised(String(proven)),
        mayChange,
      );
  }
  const tally = (run && tallyOf(run).text) || "no reruns";
  const shownTally = textOf("tally") ?? "no reruns";
  agree(`the proof gives "${tally}", not "${shownTally}"`, tally === shownTally, true);
  const line = publisherLine(inquiry);
  agree(
    `the proof gives the publisher as ${line ?? "nobody"}, and the page does not`,
    textOf("publisher") === (line && `Put into this ledger by ${neutralised(line)}`),
    true,
  );
  const [hidden] = compareWarnings(inquiry).hidden;
  agree(`the proofs show what the page does not: ${hidden}`, !hidden, true);
  if (!metadata) return;
  const { metadata: shown = null, ...body } = parseJson(textOf("manifest") ?? "{}");
  agree(
    "the manifest shown does not hash to the digest",
    (await digestOf(body)) === verdict.digest,
  );
  agree(
    "the metadata shown is not what was signed",
    canonical(shown) === canonical(metadata),
    true,
  );
}

/** @param {Job} job */
async function check({ trust, allNotes, mark }) {
  const ref = refInAddress();
  const source = await fetchProof(isUuid(ref) ? ref : (textOf("digest") ?? ""));
  const proof = await Proof.check(source, trust, mark.step);
  const inquiry = await inquire(proof, trust, daemon(trust), allNotes);
  mark.doubts(inquiry);
  await requirePageAgrees(inquiry);
  const grave = document.getElementById("alarm")?.dataset.grave;
  if (grave)
    throw uncheckable(
      "ALARM_RAISED",
      `this server has raised the alarm ${grave}, so what it holds may not be the true history`,
    );
  mark.step("page", proof);
  const asHearsay = (/** @type {{words: string}} */ { words }) =>
    `${words} (not covered by the proof).`;
  return outcomeOf(
    inquiry,
    compareWarnings(inquiry).unproven.map((lead) => ({ gist: "in doubt", text: asHearsay(lead) })),
    leadsOf("remark").map(asHearsay),
  );
}

export function startPanel() {
  const served = byId("trust-form").dataset.served ?? "";
  const run = () => runPanel({ hostsTrust: async () => served, check, steps: "with page" });
  startTrustForm("kledger-trust", run);
  run();
}
