// The pages' doubts are the program's, and a daemon cannot hide one. The ledgers are fictional.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { inquire } from "../../verifier/web/static/inquiry.js";
import { isShown } from "../../verifier/web/static/note-fates.js";
import { Proof } from "../../verifier/web/static/proof.js";
import { StaticCopy } from "../../verifier/web/static/static-copy.js";
import { Trust } from "../../verifier/web/static/trust.js";
import { assertIncludes, launch, newPage, panelOf } from "./support/browser.js";
import { Ledger } from "./support/ledger.js";
import { addNotes } from "./support/notes.js";
import { digestOfManifest, fillSample, manifest } from "./support/sample.js";

const key = ["--key", "reporter.key"];

async function sampleIn(format) {
  const ledger = new Ledger({ format });
  const sample = await fillSample(ledger);
  /** Reports a run, and then does each of `actions` to the report. */
  const report = (run, ...actions) => {
    const digest = ledger.report(run, "comparability", actions.join());
    for (const action of actions) {
      if (action === "withdraw") ledger.run("withdraw", digest, ...key);
      else if (action === "erase") ledger.run("erase", digest, "--reason", "Fictional");
      else ledger.run("moderate", digest, "--action", action, "--reason", `To ${action} it`);
    }
  };
  return { ledger, sample, report };
}

/** Compares what the scripts prove from a static copy with what `kledger show` says. */
async function assertSameDoubts(ledger, ...runs) {
  ledger.run("export", "site", "--proofs");
  const files = { bytes: 0, read: (path) => readFile(join(ledger.folder, "site", path)) };
  const copy = await StaticCopy.open(files, ledger.read("site/checkpoint"));
  const trust = await Trust.parse(ledger.read("ledger/trust"));
  const grounds = [];
  for (const run of runs) {
    const { doubts, notes } = await inquire(
      await Proof.check(await copy.prove(run), trust),
      trust,
      copy,
      false,
    );
    const said = ledger.run("show", run);
    const members = ({ ground, finding, reason, about, at }) => ({
      ground,
      finding,
      reason,
      about,
      at,
    });
    assert.deepEqual(doubts.map(members), (said.doubts ?? []).map(members));
    assert.deepEqual(
      notes.filter(isShown).map(({ statement, ruling }) => [statement.digest, ruling?.name]),
      said.reports.map(({ digest, ruling }) => [digest, ruling ?? undefined]),
    );
    grounds.push(doubts.map(({ ground }) => ground));
  }
  return grounds;
}

for (const format of [1, 2]) {
  test(`the scripts and the program find the same doubts in format ${format}`, async (t) => {
    const { ledger, sample, report } = await sampleIn(format);
    t.after(() => ledger.close());
    sample.addReruns();
    sample.rerun(sample.reproducible, "a", 90_000);
    const [failed] = await sample.publish(
      sample.runOf("sample-failed", 1, { status: "runtime_error" }),
    );
    const run = sample.reproducible;
    for (const history of [
      "uphold withdraw",
      "uphold dismiss",
      "uphold hide",
      "hide uphold",
      "uphold hide unhide",
    ])
      report(run, ...history.split(" "));
    ledger.run("retract", sample.implementation, "--reason", "It skips work");
    const other = await sample.onCard("PCIe");
    ledger.run("supersede", sample.environment, other.environmentDigest, "--reason", "Fictional");
    ledger.run("retract", sample.protocol, "--reason", "Fictional");
    ledger.run("reinstate", sample.protocol, "--reason", "Fictional");
    const upheld = (count) => Array(count).fill("report_upheld");
    const [first, second] = await assertSameDoubts(ledger, run, failed, sample.reported);
    assert.deepEqual(first, [
      "manifest_retracted",
      ...upheld(format * 2),
      "reruns_disagreed",
      "manifest_superseded",
    ]);
    assert.equal(second[0], "failed");

    if (format === 1) ledger.run("policy", "upgrade");
    report(run, "uphold", "erase");
    // An author's retraction bears on the author's own run, and on nobody else's.
    sample.addAuthor("newcomer");
    const { spec } = JSON.parse(ledger.read("implementation.json"));
    const own = manifest("ImplementationRevision", "sample-own", {
      ...spec,
      callable: { language: "triton" },
    });
    const naming = { implementationDigest: await sample.publishAs("newcomer", own) };
    const authors = await sample.publishAs("newcomer", sample.runOf("sample-own", 300, naming));
    const [strangers] = await sample.publish(sample.runOf("sample-strangers", 400, naming));
    ledger.run(
      "retract",
      await digestOfManifest(own),
      "--reason",
      "Fictional",
      "--key",
      "newcomer.key",
    );
    const [, ofAuthor, ofStranger] = await assertSameDoubts(ledger, run, authors, strangers);
    assert.deepEqual(
      [ofAuthor, ofStranger],
      [["manifest_retracted", "manifest_superseded"], ["manifest_superseded"]],
    );
  });
}

let ledger, sample, report, url, browser;
before(async () => {
  ({ ledger, sample, report } = await sampleIn(2));
  await addNotes(ledger, sample.reported, 1001);
  [url, browser] = await Promise.all([ledger.serve(), launch()]);
});
after(() => Promise.all([browser?.close(), ledger?.close()]));

test("a daemon that hides an upheld report or a retracted manifest is caught", async (t) => {
  const page = await newPage(t, browser, url);
  const fetched = async (path) => (await fetch(url + path)).text();
  const run = sample.verified;
  const proofOf = (digest, query = "") => fetched(`/v1/records/${digest}/proof${query}`);
  const stale = {
    notes: await proofOf(run, "?notes=true"),
    manifest: await proofOf(sample.protocol),
  };
  report(run, "uphold");
  ledger.run("retract", sample.protocol, "--reason", "Fictional");
  const check = async (pattern, change) => {
    await page.route(pattern, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: await change(await response.text()) });
    });
    await page.goto(`/runs/${run}`);
    const { text } = await panelOf(page);
    await page.unrouteAll();
    return text;
  };
  const honest = await check("**/runs/*", (text) => text);
  assertIncludes(
    honest,
    "in doubt",
    "upheld a report: comparability.",
    "Its protocol was retracted.",
  );
  assert.doesNotMatch(honest, /(comparability|UTC) \(not covered/);
  for (const words of ["upheld a report", "protocol was retracted"]) {
    const text = await check("**/runs/*", (html) => html.replaceAll(words, "is fine"));
    assertIncludes(text, "Verification failed", words);
  }
  const misdirected = (html) => html.replace(/data-about="[^"]*"/g, `data-about="${run}"`);
  assertIncludes(await check("**/runs/*", misdirected), "Verification failed");
  assertIncludes(await check(/notes=true/, () => stale.notes), "Could not check", "TOO_OLD");
  assertIncludes(await check(/notes=true/, () => proofOf(run)), "answers another question");
  assertIncludes(await check(new RegExp(sample.protocol), () => stale.manifest), "TOO_OLD");
  ledger.run("reinstate", sample.protocol, "--reason", "Fictional");
});

test("the panel is not green until it has read a run's many notes", async (t) => {
  const page = await newPage(t, browser, url);
  await page.goto(`/runs/${sample.reported}`);
  assertIncludes((await panelOf(page)).text, "not fully checked", "Not checked: upheld reports");
  await page.click("text=Check all its notes");
  assertIncludes((await panelOf(page)).text, "Proof checked", "1001 notes proven");
});
