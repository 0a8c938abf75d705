// What a reader is told before and after posting a note. The ledger is fictional.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { assertAccessible, assertIncludes, launch, newPage, panelOf } from "./support/browser.js";
import { Ledger } from "./support/ledger.js";
import { fillSample } from "./support/sample.js";

const phone = { viewport: { width: 360, height: 740 } };

let ledger, browser, url, sample, precise;
before(async () => {
  ledger = new Ledger();
  sample = await fillSample(ledger);
  [precise] = await sample.publish(sample.runOf("sample-precise", 64_413));
  url = await ledger.serve();
  browser = await launch();
});
after(() => Promise.all([browser?.close(), ledger?.close()]));

async function open(t, run, options = phone) {
  const page = await newPage(t, browser, url, options);
  await page.goto(`/runs/${run}`);
  return page;
}

async function write(page, type, note) {
  const form = page.locator(`[data-type=${type}]`);
  await form.evaluate((each) => (each.parentElement.open = true));
  await form.locator("[name=note]").fill(note);
  return form;
}

async function post(page, form) {
  await Promise.all([page.waitForEvent("load"), form.locator("button").click()]);
  await page.waitForSelector(".posted");
  await panelOf(page);
}

async function assertInView(page, selector) {
  const { y, height } = await page.locator(selector).boundingBox();
  assert(y >= 0 && y + height <= page.viewportSize().height, `${selector} is at ${y}`);
}

const report = (run, note) => ledger.report(run, "other", note);

test("each post's confirmation is on the screen", async (t) => {
  const page = await open(t, sample.reproducible);
  for (const [i, type] of ["attestation", "attestation", "report"].entries()) {
    await post(page, await write(page, type, `Note ${i}\n`.repeat(30)));
    await assertInView(page, ".posted");
    assertIncludes(await page.innerText(".posted + .note"), `Note ${i}`);
  }
});

test("posting keeps the other form's draft, which still cannot land twice", async (t) => {
  const page = await open(t, sample.reported);
  const draft = await write(page, "report", "Half written");
  await draft.locator("[name=reason]").selectOption("comparability");
  await draft
    .locator("[name=files]")
    .setInputFiles({ name: "a.log", mimeType: "text/plain", buffer: Buffer.from("log") });
  await page.route("**/v1/entries", (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  await draft.locator("button").click();
  await draft.locator("output", { hasText: "it cannot land twice" }).waitFor();

  await post(page, await write(page, "attestation", "Finished"));
  assert.equal(await page.inputValue("[data-type=attestation] [name=note]"), "");
  page.once("dialog", (dialog) => dialog.accept());
  await post(page, page.locator(".note:has-text('Finished')"));
  assert.equal(await draft.locator("[name=note]").inputValue(), "Half written");
  assert.equal(await draft.locator("[name=reason]").inputValue(), "comparability");

  await post(page, draft);
  assertIncludes(await page.innerText(".posted + .note"), "Half written", "a.log");
  assert.equal(ledger.run("show", sample.reported).reports.length, 1);
});

test("the form doubts a value only if it is not the run's, in whatever unit", async (t) => {
  const page = await open(t, precise);
  await page.route("**/v1/entries", (route) => route.abort());
  let wasAsked;
  page.on("dialog", (dialog) => {
    wasAsked = true;
    dialog.accept();
  });
  const form = await write(page, "attestation", "Fictional");
  const agreeing = ["64.4 us", "64.4 \u03bcs", "66 µs", "64413 ns", "0.06 ms", "6.44e-5 s"];
  const differing = ["64.4 ms", "64.4 ns", "70 us", "0.060 ms", "0 s"];
  for (const typed of [...agreeing, ...differing]) {
    const [value, unit] = typed.split(" ");
    await form.locator("[name=value]").fill(value);
    await form.locator("[name=unit]").fill(unit);
    wasAsked = false;
    await Promise.all([page.waitForEvent("requestfailed"), form.locator("button").click()]);
    assert.equal(wasAsked, differing.includes(typed), typed);
  }
});

test("long reports and reasons leave the run's value on a phone's first screen", async (t) => {
  const reason = `${"A long reason. ".repeat(120)}\nIts end.`;
  for (const note of ["line\n".repeat(399), "word ".repeat(399), "x".repeat(2000)])
    ledger.run("moderate", report(sample.verified, note), "--action", "uphold", "--reason", reason);
  ledger.run("reinstate", sample.superseded, "--reason", "Fictional");
  const page = await open(t, sample.verified);
  await panelOf(page);
  await assertInView(page, "#value");
  await page.click("summary:text('2 more reports')");
  assertIncludes(await page.innerText("[role=note]"), "Its end.", "x".repeat(2000));
  assert.equal(await page.locator("[role=note] a:visible").count(), 3);
  await assertAccessible(page);
});

test("a reporter sees why a report was dismissed", async (t) => {
  const digest = report(sample.replicated, "It looks wrong");
  ledger.run("moderate", digest, "--action", "dismiss", "--reason", "The logs show otherwise");
  const page = await open(t, sample.replicated);
  assertIncludes(
    await page.innerText(`[data-statement="${digest}"]`),
    "A maintainer dismissed this report",
    "The logs show otherwise",
  );
  await assertAccessible(page);
});

test("a run's page advertises its own feed, and other pages the ledger's", async (t) => {
  const page = await open(t, precise.slice(0, 19));
  const feeds = () =>
    page.locator("link[rel=alternate]").evaluateAll((all) => all.map(({ href }) => href));
  assert.deepEqual(await feeds(), [`${url}/feed.atom?run=${precise}`]);
  await page.goto("/log");
  assert.deepEqual(await feeds(), [`${url}/feed.atom`]);
});

test("the frame and the forms have targets for a finger", async (t) => {
  const page = await open(t, precise);
  await write(page, "attestation", "Fictional");
  const targets = ":is(header, footer, .actions) a, button, input, select, summary";
  const small = await page.locator(targets).evaluateAll((all) =>
    all
      .filter((each) => each.checkVisibility())
      .filter(({ offsetWidth, offsetHeight }) => Math.min(offsetWidth, offsetHeight) < 44)
      .map(({ outerHTML }) => outerHTML),
  );
  assert.deepEqual(small, []);
});

test("a ledger for enrolled keys says so, and offers its forms only to one", async (t) => {
  const page = await open(t, precise);
  await post(page, await write(page, "attestation", "While it was open"));
  const settle = (attestations) =>
    ledger.run("policy", "apply", ledger.write("policy.json", { attestations }));
  settle("enrolled");
  t.after(() => settle("open"));
  await page.reload();
  await page.waitForSelector("text=Withdraw your note");
  assertIncludes(await page.innerText("#enrolled-only"), "only from enrolled keys", "Ask its");
  await page.click("text=Add a reproduction or note");
  assert.equal(await page.isVisible("[data-type=attestation]"), false);
  assert(await page.isVisible("pre:has-text('kledger attest')"));
  await assertAccessible(page);

  const key = await page.evaluate(async (script) => {
    const { existingSigner } = await import(script);
    return (await existingSigner()).key.text;
  }, "/static/signer.js");
  const role = ["--role", "submitter", "--name", "A fictional browser"];
  ledger.run("policy", "add-key", ledger.write("browser.pub", key), ...role);
  await page.reload();
  await post(page, await write(page, "attestation", "Once it was enrolled"));
});
