// A record's page in a static copy, drawn only from what was proven.

import { capitalised, counted, minuteOf } from "./dom.js";
import { textIn } from "./json.js";
import { noteCard, notesSection } from "./note-view.js";
import { publisherLine, titleIn, titleOf, valueOf } from "./outcome.js";
import { hardwareOf, hasFailed, metricInWords, referencesOf, statusInWords } from "./records.js";
import { isNote, resultOf } from "./statement.js";
import { tallyOf } from "./tally.js";
import { endingsOf, find } from "./verdict.js";
import { banner, downloadButton, facts, folded, linkTo, make, section, withId } from "./view.js";

/** @import { Doubt } from "./doubts.js" */
/** @import { Inquiry } from "./inquiry.js" */
/** @import { Json } from "./json.js" */
/** @import { Reader } from "./note-view.js" */
/** @import { Proof } from "./proof.js" */
/** @import { Run } from "./tally.js" */
/** @import { Held } from "./verdict.js" */
/** @import { Child } from "./view.js" */

const doubtsInView = 2;

/** @type {Record<string, string>} */
const levelMeanings = {
  reported: "The run is in the ledger.",
  reproducible: "Its manifests, source and raw evidence are published.",
  verified: "Controlled reruns agree with it.",
  replicated: "Two independent runners agree with it.",
};

/** Each member of a later listing replaces that of an earlier one. @param {Held} record @returns {Json} */
const listingOf = ({ standing }) => ({
  ...Object.assign({}, ...standing.map(({ listing }) => listing)),
  ids: [...new Set(standing.flatMap(({ listing }) => listing?.ids ?? []))],
});

/** `held` is null for one that the ledger lacks. @param {Inquiry} inquiry @param {Held} run */
const manifestsOf = ({ proof, verdict }, run) =>
  referencesOf(run).map(({ role, digest }) => {
    const held = verdict.unresolved?.includes(role) ? null : find(proof, digest);
    return { role, digest, held, title: held && titleIn(listingOf(held).metadata) };
  });

/** The hardware and the workload. @param {Inquiry} inquiry @param {Held} run */
function settingOf(inquiry, run) {
  const [environment, workload] = ["environment", "workload"].map((role) =>
    manifestsOf(inquiry, run).find((each) => each.role === role),
  );
  const { acceleratorsPerNode, nodeCount, acceleratorModel } = run.spec.topology ?? {};
  const hardware = environment?.held
    ? hardwareOf(environment.held.spec).product
    : textIn(acceleratorModel) && `${acceleratorsPerNode * nodeCount} × ${acceleratorModel}`;
  return [hardware, workload?.title].filter(Boolean).join(" · ");
}

/** @param {Proof} proof @param {Held} record */
const endingBanners = (proof, { digest, kind }) =>
  (kind === "Statement" ? [] : endingsOf(proof, digest)).map(
    ({ state, position, predicate, subjects }) => {
      const what = state === "erased" ? "Its bytes were erased" : capitalised(state);
      const lead = `${what} on ${minuteOf(proof.item(position).entry.at)}`;
      return state === "superseded"
        ? banner(
            "caution",
            lead,
            predicate.reason,
            linkTo(subjects[1].digest, "Go to its successor →"),
          )
        : banner("bad", lead, predicate.reason);
    },
  );

/** @param {Doubt} doubt */
function doubtBanner({ ground, finding, reason, about, at }) {
  const tone = ["report_upheld", "manifest_superseded"].includes(ground) ? "caution" : "bad";
  const isReport = ground === "report_upheld";
  const lead = capitalised(finding) + (at && !isReport ? ` on ${minuteOf(at)}` : "");
  return banner(
    tone,
    lead,
    reason,
    about && at && linkTo(about, isReport ? "See the report →" : "See its page →"),
  );
}

/** @param {Inquiry} inquiry @param {Held} record @returns {Child[]} */
function banners({ proof, verdict, doubts, run }, record) {
  // The headline has the reruns that disagreed, each with its gap.
  const listed = doubts.filter(({ ground }) => ground !== "reruns_disagreed");
  const more = listed.splice(doubtsInView);
  const { publisher } = verdict;
  const admission = run && proof.statement(record.standing[0].by);
  return [
    ...endingBanners(proof, record),
    ...listed.map(doubtBanner),
    more.length && folded(counted(more.length, "more doubt"), ...more.map(doubtBanner)),
    admission?.type === "rerun"
      ? banner(
          "plain",
          "The result of a controlled rerun",
          "It is evidence for its original.",
          linkTo(admission.target, "Go to the original →"),
        )
      : publisher &&
        publisher.role !== "publisher" &&
        banner("plain", `Self-published by ${publisher.name}`, "No publisher has listed it."),
  ];
}

/** @param {Inquiry} inquiry @param {Held} record @param {Run} run */
function headline(inquiry, record, run) {
  const { primary, status } = run.facts;
  const failed = hasFailed(run.facts);
  const tally = tallyOf(run);
  const observed = textIn(record.spec.observedAt).slice(0, 10);
  const card = section(
    "Primary measurement",
    make(
      "p",
      "figure",
      withId("value", make("strong", failed && !primary ? "bad" : "", valueOf(inquiry))),
      " ",
      primary && make("span", "", metricInWords(primary)),
      " ",
      primary && failed && make("span", "badge bad", statusInWords(status)),
    ),
    withId("setting", make("p", "", make("bdi", "", settingOf(inquiry, record)))),
    tally.text &&
      make(
        "div",
        `banner ${tally.dispute && "caution"}`,
        withId("tally", make("strong", "", tally.text)),
        ...tally.findings.map((text) => make("p", "", text)),
      ),
    observed && make("p", "muted", `Observed ${observed}`),
  );
  card.className = "headline card";
  card.children[0].className = "eyebrow";
  return card;
}

/** @param {Inquiry} inquiry @param {Run} run */
function evidence({ proof, verdict: { evidence: level = "" } }, run) {
  const reruns = run.reruns.map(({ position, runner, stance, reasons, result }) =>
    make(
      "article",
      "note",
      make(
        "p",
        "",
        make("span", `badge ${stance === "disagrees" ? "bad" : ""}`, statusInWords(stance)),
        " ",
        linkTo(resultOf(proof.statement(position)), valueOf({ run: { ...run, facts: result } })),
        " by ",
        make("bdi", "", runner.name),
        " of ",
        make("bdi", "", runner.organization),
      ),
      make(
        "p",
        "muted",
        [
          minuteOf(proof.item(position).entry.at),
          ...reasons.map((code) => statusInWords(code.toLowerCase())),
        ].join(" · "),
      ),
    ),
  );
  return section(
    "Evidence",
    make(
      "p",
      "",
      make("strong", "", capitalised(level)),
      `. ${levelMeanings[level]}`,
      !reruns.length && " No lab has rerun it.",
    ),
    ...reruns,
  );
}

/** @param {Inquiry} inquiry @param {Held} record */
function identity(inquiry, record) {
  const { ids, source, project, published, attribution, license } = listingOf(record);
  /** @type {[string, ...Child[]][]} */
  const named = manifestsOf(inquiry, record).map(({ role, digest, held, title }) =>
    held
      ? [role, linkTo(digest, title || digest)]
      : [role, make("code", "", digest), make("small", "muted", "Not in this ledger")],
  );
  return section(
    "Identity",
    facts([
      ...named,
      ...Object.entries({ id: ids.join(", "), project, source, published, attribution, license }),
      ["logged", minuteOf(inquiry.proof.item(record.first).entry.at)],
    ]),
  );
}

/** @param {Inquiry} inquiry @param {Held} record */
function manifest({ proof, verdict: { metadata } }, record) {
  const { apiVersion, kind, spec } = proof.item(record.first).record;
  const text = JSON.stringify({ apiVersion, kind, metadata, spec }, null, 2);
  return section(
    "Canonical manifest",
    make(
      "p",
      "muted",
      "The digest covers all but ",
      make("code", "", "metadata"),
      ", which the publisher's signature covers.",
    ),
    folded("Show manifest", withId("manifest", make("pre", "", text))),
  );
}

/** What comes before the panel on a phone. @param {Inquiry} inquiry @param {Held} record @param {Reader | null} read */
async function lead(inquiry, record, read) {
  const { proof, verdict, run, statement, ownNote } = inquiry;
  if (run) return headline(inquiry, record, run);
  if (statement) {
    const about = facts(
      statement.subjects.map(({ digest }) => ["subject", linkTo(digest, make("code", "", digest))]),
    );
    // A note's words may have been hidden, which only its fate tells.
    const said = isNote(statement)
      ? ownNote && (await noteCard(ownNote, read))
      : make("pre", "", JSON.stringify(statement.predicate, null, 2));
    return section("What was signed", said, about);
  }
  if (record.kind !== "Artifact") return manifest(inquiry, record);
  const { entry } = proof.item(record.first);
  return section(
    "Its bytes",
    verdict.lifecycle === "erased"
      ? make("p", "muted", "A maintainer has erased them.")
      : read
        ? downloadButton(`${record.digest.slice(7, 19)}.bin`, () => read(entry, record.first))
        : make("p", "muted", "A saved proof holds none."),
  );
}

/** Its lifecycle and level. @param {Inquiry} inquiry @param {boolean} isGreen */
export function badgesOf({ verdict: { lifecycle, evidence: level }, doubts }, isGreen) {
  const isGood = isGreen && (level === "verified" || level === "replicated");
  const tone = isGood ? "good" : lifecycle === "active" && doubts.length ? "caution" : "";
  return [
    lifecycle && make("span", `badge ${lifecycle}`, lifecycle),
    level && make("span", `badge ${tone}`, level),
  ];
}

/** @param {Inquiry} inquiry @param {Held} record @param {boolean} isGreen */
export function recordHeading(inquiry, record, isGreen) {
  const [lifecycle, level] = badgesOf(inquiry, isGreen);
  return [
    make("p", "eyebrow", withId("kind", make("span", "", record.kind)), ` · entry ${record.first}`),
    withId("title", make("h1", "", titleOf(inquiry))),
    make(
      "p",
      "subtitle",
      lifecycle && withId("lifecycle", lifecycle),
      " ",
      level && withId("evidence", level),
      " ",
      withId("digest", make("code", "", record.digest)),
    ),
    ...banners(inquiry, record),
  ];
}

/** @param {Inquiry} inquiry @param {Held} record @param {Reader | null} read @param {number} requestsLeft */
export async function recordBody(inquiry, record, read, requestsLeft) {
  const { run, notes } = inquiry;
  const line = publisherLine(inquiry);
  return {
    lead: await lead(inquiry, record, read),
    details: [
      run && evidence(inquiry, run),
      identity(inquiry, record),
      run && (await notesSection(notes, read, requestsLeft)),
      run && manifest(inquiry, record),
      line &&
        make(
          "div",
          "credit",
          withId("publisher", make("p", "", "Put into this ledger by ", make("bdi", "", line))),
        ),
    ],
  };
}
