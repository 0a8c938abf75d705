// What speaks against a run is said on every page that shows it. The ledger is fictional.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { delimiter, dirname } from "node:path";
import { after, before, test } from "node:test";

import { assertAccessible, assertIncludes, launch, newPage, panelOf } from "./support/browser.js";
import { Ledger } from "./support/ledger.js";
import { digestOfManifest, fillSample, manifest } from "./support/sample.js";

const phone = { viewport: { width: 360, height: 740 } };
const green = "#17663a";
const key = ["--key", "reporter.key"];

let ledger, browser, url, sample, group, upheld, gutted, failed, report;
before(async () => {
  ledger = new Ledger();
  sample = await fillSample(ledger);
  sample.addReruns();
  // Two labs agree and one disagrees. The two share a host, so the run is no more than verified.
  sample.addRunner("c", "c", "a");
  sample.rerun(sample.verified, "c", 10_100);
  sample.addRunner("d");
  sample.rerun(sample.verified, "d", 20_000);
  const { spec } = JSON.parse(ledger.read("implementation.json"));
  const other = manifest("ImplementationRevision", "sample-other", {
    ...spec,
    callable: { language: "triton" },
  });
  const itsOwn = { implementationDigest: await digestOfManifest(other) };
  const untimed = sample.runOf("sample-failed", 1, { status: "runtime_error" });
  delete untimed.spec.timing;
  [, upheld, gutted, failed] = await sample.publish(
    other,
    sample.runOf("sample-upheld", 5000),
    sample.runOf("sample-gutted", 4000, itsOwn),
    untimed,
  );
  sample.rerun(upheld, "a", 5010);
  sample.rerun(gutted, "a", 4010, itsOwn);
  ledger.run("retract", itsOwn.implementationDigest, "--reason", "It skips work");
  report = ledger.report(upheld, "incorrect_result", "x");
  ledger.run("moderate", report, "--action", "uphold", "--reason", "The output is stale");
  ledger.run("withdraw", report, ...key);
  group = ledger.run("show", upheld).comparisonKey;
  url = await ledger.serve();
  browser = await launch();
});
after(() => Promise.all([browser?.close(), ledger?.close()]));

const rowOf = (page, run) => page.locator(`tr:has(> td > a[href="/runs/${run}"])`);

test("lists tell of each doubt on a phone, and show no doubted level in green", async (t) => {
  const page = await newPage(t, browser, url, phone);
  for (const path of ["/search?kind=BenchmarkRun", `/groups/${group}`]) {
    await page.goto(path);
    for (const [run, ...words] of [
      [upheld, "report upheld", "The output is stale"],
      [gutted, "implementation retracted", "It skips work"],
      [sample.verified, "1 of 4 labs disagreed"],
    ]) {
      assertIncludes(await rowOf(page, run).innerText(), ...words);
      assert.equal(await rowOf(page, run).locator(".good").count(), 0);
    }
    assert.equal(await rowOf(page, sample.replicated).locator(".good").count(), 1);
    await assertAccessible(page);
  }
  assertIncludes(await page.innerText(".bar >> nth=0"), "sample-gutted", "in doubt");
  await page.goto("/search?kind=BenchmarkRun");
  assert.equal(await rowOf(page, failed).locator(".bad").innerText(), "failed");
  await page.goto(`/operations/${sample.operation}`);
  assertIncludes(await page.innerText("table"), "implementation retracted");
});

test("a badge is green only if nothing speaks against its run", async () => {
  const badgeOf = async (run) => (await fetch(`${url}/runs/${run}/badge.svg`)).text();
  assertIncludes(await badgeOf(sample.replicated), green);
  for (const [run, words] of [
    [upheld, ">report upheld<"],
    [gutted, ">implementation retracted<"],
    [failed, ">failed<"],
    [sample.superseded, ">superseded<"],
  ]) {
    const badge = await badgeOf(run);
    assertIncludes(badge, words);
    assert(!badge.includes(green), badge);
  }
});

test("a comparison and the notes give the maintainer's reasons", async (t) => {
  const page = await newPage(t, browser, url, phone);
  await page.goto(`/compare?a=${upheld}&b=${gutted}`);
  assertIncludes(await page.innerText("main"), "against both runs", "is stale", "It skips work");
  assert.equal(await page.locator("main .good").count(), 0);
  await assertAccessible(page);
  await page.goto("/notes");
  assertIncludes(await page.innerText(".note"), "withdrawn", "upheld it The output is stale");
  ledger.report(gutted, "other", "Fictional");
  await page.reload();
  assertIncludes(await page.innerText(".note:has-text('sample-gutted')"), "It skips work");
  await page.goto("/log");
  assertIncludes(await page.innerText("tr:has-text('retraction')"), "sample-other");
});

test("citation results count statuses and doubts, and name a retracted run", async (t) => {
  const page = await newPage(t, browser, url, phone);
  await page.goto("/citations");
  const cited = [upheld, gutted, sample.verified, sample.retracted];
  await page.fill("textarea", cited.map((run) => `See KernelIndex run ${run}.`).join("\n\n"));
  await page.click("button:text('Check citations')");
  assertIncludes(await page.innerText("#summary"), "3 good, 1 retracted; 3 cited runs in doubt.");
  const rows = await page.locator(".note").allInnerTexts();
  assertIncludes(rows[1], "upheld a report: incorrect result (The output is stale)");
  assertIncludes(rows[2], "its implementation was retracted (It skips work)");
  assertIncludes(rows[3], "4 labs reran it, and 1 disagreed");
  assertIncludes(rows[0], "sample-retracted", "The timer was misread");
  assert.equal(await page.locator(".note .good").count(), 0);
  await assertAccessible(page);
});

test("the panel tells of a retracted implementation, and so do its commands", async (t) => {
  const page = await newPage(t, browser, url);
  await page.goto(`/runs/${gutted}`);
  assertIncludes((await panelOf(page)).text, "in doubt", "Its implementation was retracted");
  assertIncludes(await page.innerText("section:has(> #cite)"), "in doubt", "It skips work");
  const said = execFileSync("sh", ["-ec", await page.innerText("#commands")], {
    cwd: ledger.folder,
    encoding: "utf8",
    env: {
      PATH: dirname(process.env.KLEDGER) + delimiter + process.env.PATH,
      HOME: ledger.folder,
    },
  });
  assertIncludes(said, `good: ${gutted}`, "its implementation was retracted (It skips work)");
});

test("the panel says what a successor replaces", async (t) => {
  const page = await newPage(t, browser, url);
  const [old, successor] = await sample.publish(
    sample.runOf("sample-old", 20_000),
    sample.runOf("sample-new", 21_000),
  );
  ledger.run("supersede", old, successor, "--reason", "Fictional");
  await page.goto(`/runs/${successor}`);
  const { state, text } = await panelOf(page);
  assert.equal(state, "passed", text);
  assertIncludes(text, "It replaces sample-old");
});

test("a failed run's page says so first, and promises no level", async (t) => {
  const page = await newPage(t, browser, url, phone);
  await page.goto(`/runs/${failed}`);
  assertIncludes(await page.innerText("[role=note]"), "The run failed: runtime error");
  const { state, text } = await panelOf(page);
  assert.equal(state, "doubted", text);
  assertIncludes(text, "Authentic, but the run failed");
  assert.doesNotMatch(await page.innerText("section:has(> #ladder)"), /it needs/);
  await assertAccessible(page);
});

test("a withdrawn note's page has its type for a heading, and says so where it is cited", async (t) => {
  const page = await newPage(t, browser, url);
  const { digest } = ledger.run("attest", upheld, "--type", "reproduced", "--note", "x", ...key);
  ledger.run("withdraw", digest, ...key);
  for (const [note, heading] of [
    [digest, "Attestation"],
    [report, "Report"],
  ]) {
    await page.goto(`/runs/${note}`);
    assert.equal(await page.innerText("h1"), heading);
    assertIncludes((await panelOf(page)).text, "in doubt", "Withdrawn by its author");
    assertIncludes(await page.innerText("section:has(> #cite)"), "This note is withdrawn");
  }
});
