// What a run's page says first, and how its panel and forms end. The ledger is fictional.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { assertAccessible, assertIncludes, launch, newPage, panelOf } from "./support/browser.js";
import { Ledger } from "./support/ledger.js";
import { fillSample, manifest } from "./support/sample.js";

const phone = { viewport: { width: 360, height: 740 } };
const proxyPage = { contentType: "text/html", body: "<h1>Please sign in</h1>" };

let ledger, browser, url, sample, disputed, linked, serving;
before(async () => {
  ledger = new Ledger();
  sample = await fillSample(ledger);
  sample.addReruns();
  const withLinks = sample.runOf("sample-linked", 5000);
  withLinks.metadata.sourceRefs = ["https://a.invalid@b.invalid/", "https://c.invalid/1"].map(
    (each) => ({ url: each }),
  );
  const absent = `sha256:${"3".repeat(64)}`;
  [disputed, linked, serving] = await sample.publish(
    sample.runOf("sample-disputed", 3_580_000),
    withLinks,
    manifest("ServingRun", "sample-serving", {
      modelDigest: absent,
      configurationDigest: absent,
      workloadDigest: absent,
      status: "valid",
      harness: { name: "sample_harness", version: "1" },
      topology: {
        nodeCount: 1,
        acceleratorModel: "Fictional X1",
        acceleratorVendor: "fictional",
        acceleratorsPerNode: 1,
      },
      qualityPolicy: "sample_policy",
      observedAt: "2026-01-01T00:00:00Z",
      measurements: [
        {
          metric: "output_token_throughput_tps",
          statistic: "reported",
          unit: "tokens_s",
          value: 8840.42,
        },
        {
          metric: "input_token_throughput_tps",
          statistic: "reported",
          unit: "tokens_s",
          value: 99,
        },
      ],
    }),
  );
  sample.rerun(disputed, "a", 9_050_000);
  sample.rerun(disputed, "b", 1, { status: "incorrect_numerical", timing: undefined });
  url = await ledger.serve();
  browser = await launch();
});
after(() => Promise.all([browser?.close(), ledger?.close()]));

async function open(t, digest, options = {}) {
  const page = await newPage(t, browser, url, options);
  await page.goto(`/runs/${digest}`);
  return page;
}

async function assertInView(page, selector) {
  const { y, height } = await page.locator(selector).boundingBox();
  assert(y >= 0 && y + height <= page.viewportSize().height, `${selector} is at ${y}`);
}

const bannersOf = async (page) => (await page.locator("[role=note]").allInnerTexts()).join("\n");

/** Makes a request that hangs give up at once, and leaves the others their time. */
const hurry = (page) =>
  page.addInitScript(() => {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (ms) => timeout(sessionStorage.getItem("hurry") ? 50 : ms);
  });

test("reruns that disagree are on a phone's first screen, and in the panel", async (t) => {
  const page = await open(t, disputed, phone);
  const findings = [
    "0 of 2 labs agreed, 2 disagreed",
    "measured 9.05 ms, 153% above 3.58 ms",
    "did not pass (incorrect numerical)",
  ];
  const { state, text } = await panelOf(page);
  assert.equal(state, "doubted", text);
  assertIncludes(text, "Authentic, but 2 of 2 labs disagreed", ...findings);
  assertIncludes(await page.innerText(".headline"), ...findings);
  await assertInView(page, ".headline .banner");
  await assertAccessible(page);

  await page.route("**/runs/*", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replace('id="tally"', "") });
  });
  await page.reload();
  assert.equal((await panelOf(page)).state, "failed", "a page that hides its tally");
});

test("an upheld report keeps the maintainer's reason when its reporter withdraws it", async (t) => {
  const digest = ledger.report(sample.replicated, "incorrect_result", "The reporter's words");
  const page = await open(t, sample.replicated);
  assert.equal(await page.getAttribute("#evidence", "class"), "badge good");
  ledger.run("moderate", digest, "--action", "uphold", "--reason", "The output is stale");
  ledger.run("withdraw", digest, "--key", "reporter.key");
  await page.reload();
  assertIncludes(await bannersOf(page), "upheld a report: incorrect result", "The output is stale");
  assert(!(await page.innerText("main")).includes("The reporter's words"));
  assert.equal(await page.getAttribute("#evidence", "class"), "badge caution");
  assertIncludes((await panelOf(page)).text, "Authentic, but in doubt", "upheld a report");

  await page.click("text=See the report");
  await page.waitForURL(`**/runs/${digest}`);
  assertIncludes(await bannersOf(page), "Withdrawn by its author", "The output is stale");
  await panelOf(page);
  await assertAccessible(page);

  ledger.run("moderate", digest, "--action", "dismiss", "--reason", "It was fresh after all");
  await page.reload();
  assertIncludes(await bannersOf(page), "dismissed this report", "It was fresh after all");
  await page.goto(`/runs/${sample.replicated}`);
  assert.equal((await panelOf(page)).state, "passed");
});

test("a run's page tells of corrections to it, to its parts and to what it replaces", async (t) => {
  const page = await open(t, sample.retracted, { javaScriptEnabled: false });
  assert.equal(await page.innerText(".subtitle .badge"), "retracted");
  assertIncludes(await page.innerText("section:has(> #cite)"), "This record is retracted");

  ledger.run("retract", sample.implementation, "--reason", "It caches its answer");
  await page.goto(`/runs/${sample.verified}`);
  assertIncludes(
    await bannersOf(page),
    "Its implementation was retracted",
    "It caches its answer",
    "It replaces sample-superseded",
    "Measured again",
  );
  for (const digest of [sample.implementation, sample.superseded])
    ledger.run("reinstate", digest, "--reason", "Fictional");
  await page.reload();
  assert.equal(await bannersOf(page), "");
});

test("a run links to its feed, its badge and plain https addresses only", async (t) => {
  const page = await open(t, linked, { javaScriptEnabled: false });
  assert.deepEqual(await page.locator(".elsewhere li").allInnerTexts(), [
    "Source code on example.invalid",
    "Upstream result on c.invalid",
  ]);
  assert.equal(await page.getAttribute("text=Follow (Atom)", "href"), `/feed.atom?run=${linked}`);
  assertIncludes(
    await page.textContent("#badge"),
    `(${url}/runs/${linked}/badge.svg)](${url}/runs/${linked})`,
  );
});

test("a serving result is written for people, and a note is offered its unit", async (t) => {
  const page = await open(t, serving);
  assert.equal((await panelOf(page)).state, "passed");
  assert.match(await page.innerText(".figure"), /^8,840 tokens\/s output token throughput\s*$/);
  assertIncludes(await page.innerText("[aria-label=Measurements]"), "8,840.42 tokens/s");
  assert.equal(await page.inputValue("[name=unit]"), "tokens/s");
  assert.equal(await page.innerText("#setting"), "1 × Fictional X1");
  const citation = await page.innerText("#citation");
  assertIncludes(citation, "8,840.42 tokens/s (output token throughput, reported)");
  assert.equal(
    ledger.run("verify", ledger.write("paper.txt", citation)).summary.numbersConfirmed,
    1,
  );
  const ofAnotherMetric = ledger.write("other.txt", citation.replace("8,840.42", "99"));
  assert.throws(() => ledger.run("verify", ofAnotherMetric), /misquoted/);

  const checked = await fetch(`${url}/citations`, {
    method: "POST",
    body: new URLSearchParams({ text: citation }),
  });
  assertIncludes(await checked.text(), "agrees with 8,840.42 tokens/s");
  await page.goto(`/compare?a=${serving}&b=${serving}`);
  assertIncludes(await page.innerText("main"), "8,840.42 tokens/s", "Serving runs are not ranked");
  assert.doesNotMatch(await page.innerText("main"), /tokens_s/);
});

test("a phone's first screen has the hardware and workload, and a note has the run's unit", async (t) => {
  const page = await open(t, sample.reproducible, phone);
  assert.equal(await page.innerText("#setting"), "Fictional X1 · n=8");
  await assertInView(page, "#setting");
  for (const [run, unit] of [
    [sample.reproducible, "µs"],
    [sample.retracted, "ns"],
    [disputed, "ms"],
  ]) {
    await page.goto(`/runs/${run}`);
    assert.equal(await page.inputValue("[name=unit]"), unit);
  }
});

test("a form refuses bad text in its own words, and posts nothing", async (t) => {
  const page = await open(t, linked);
  await page.click("text=Report an issue with this run");
  const form = page.locator("[data-type=report]");
  for (const [note, link, words] of [
    ["a\0b", "", "the note has a null character"],
    ["Fictional", "https://a b", "the link is not a web address"],
    ["Fictional", `https://a.invalid/${"x".repeat(3000)}`, "the link must be"],
  ]) {
    // Set by script, a value is not held to its field's maxlength.
    await form.evaluate(
      ({ elements }, values) => {
        [elements.note.value, elements.evidenceUrl.value] = values;
      },
      [note, link],
    );
    await form.locator("button").click();
    assert.doesNotMatch(await form.locator("output", { hasText: words }).innerText(), /\$\./);
  }
  assert.deepEqual(ledger.run("show", linked).reports, []);
});

test("a posted note is shown and confirmed, and a withdrawal asks first", async (t) => {
  const page = await open(t, sample.reproducible, phone);
  await page.click("text=Add a reproduction or note");
  await page.fill("[data-type=attestation] [name=note]", "A fictional note");
  await page.click("text=Sign and post the note");
  assertIncludes(await page.innerText(".posted"), "Your note is posted, as entry");
  await panelOf(page);
  await assertInView(page, ".posted");
  await assertInView(page, ".posted + .note .prose");

  page.once("dialog", (dialog) => dialog.dismiss());
  await page.click("text=Withdraw your note");
  assert.equal(await page.innerText(".note output"), "");
  page.once("dialog", (dialog) => dialog.accept());
  await page.click("text=Withdraw your note");
  await page.waitForSelector(".posted:has-text('Your note is withdrawn')");
  assert.equal(ledger.run("show", sample.reproducible).withdrawnNotes, 1);
});

test("a reproduction far from the run is posted only if meant, with its link's real host", async (t) => {
  const page = await newPage(t, browser, url);
  await page.goto(`/runs/${serving}`);
  await page.click("text=Add a reproduction or note");
  const form = page.locator("[data-type=attestation]");
  await form.locator("[name=note]").fill("A fictional note");
  await form.locator("[name=value]").fill("12");
  await form.locator("[name=evidenceUrl]").fill("https://a.invalid@b.invalid/c@d");
  const asked = [];
  page.on("dialog", (dialog) => {
    asked.push(dialog.message());
    dialog.dismiss();
  });
  await form.locator("button").click();
  assertIncludes(asked[0], "You measured 12 tokens/s, and this run has 8840.42 tokens/s");
  assert.equal(ledger.run("show", serving).attestations.length, 0);

  await form.locator("[name=value]").fill("8800");
  await form.locator("button").click();
  await page.waitForSelector(".posted");
  assert.equal(asked.length, 1);
  assert.equal(await page.innerText(".posted + .note a[rel]"), "https://b.invalid/c@d");
  assert.deepEqual(ledger.run("show", serving).attestations[0].measured, {
    value: 8800,
    unit: "tokens_s",
  });
});

test("the citations page names a digest that it ignored", async (t) => {
  const page = await newPage(t, browser, url);
  await page.goto("/citations");
  await page.fill("textarea", `See sha256:${"a".repeat(12)} and ${sample.reported}.`);
  await page.click("button:text('Check citations')");
  assertIncludes(await page.innerText("#ignored"), `sha256:${"a".repeat(12)}`);
});

test("a form that meets a proxy, a hang or a refusal says so, and keeps its text", async (t) => {
  const page = await newPage(t, browser, url);
  await hurry(page);
  await page.goto(`/runs/${sample.reported}`);
  await page.click("text=Report an issue with this run");
  const box = page.locator("[data-type=report] [name=note]");
  await box.fill("Typed with care");
  const send = async (answer, expected) => {
    await page.route("**/v1/entries", answer, { times: 1 });
    await page.click("text=Sign and post the report");
    await page.waitForSelector(`[data-type=report] output:has-text("${expected}")`);
    assert.equal(await box.inputValue(), "Typed with care");
  };
  const unknown = "Could not check whether it was posted";
  for (const status of [200, 403, 502])
    await send(
      (route) => route.fulfill({ ...proxyPage, status }),
      `${unknown}: the reply, with status ${status}`,
    );
  await send((route) => route.continue({ postData: "{}" }), "Could not post");
  await page.evaluate(() => sessionStorage.setItem("hurry", "yes"));
  await send(() => {}, `${unknown}: the server did not answer`);
});

test("the panel could not check behind a proxy's page, half a reply or a hang", async (t) => {
  const page = await newPage(t, browser, url);
  await hurry(page);
  const check = async (answer, expected) => {
    await page.route("**/proof", answer, { times: 1 });
    await page.goto(`/runs/${sample.reported}`);
    assertIncludes((await panelOf(page)).text, "Could not check", expected);
  };
  for (const body of [proxyPage.body, '{"error":"sign in"}', '{"format":"kledger-proof/1","re'])
    await check((route) => route.fulfill({ body }), "the reply is not a proof");
  await page.evaluate(() => sessionStorage.setItem("hurry", "yes"));
  await check(() => {}, "did not answer");
});

test("another ledger's trust file is called that, in view", async (t) => {
  const other = new Ledger({ origin: "other.example/fictional" });
  t.after(() => other.close());
  const page = await open(t, sample.reported, phone);
  await page.click("text=Use your own trust file");
  await page.fill("[name=trust]", other.read("ledger/trust"));
  await page.click("text=Check again");
  await page.waitForSelector("#outcome-detail:has-text('another ledger, other.example/fictional')");
  assert.equal(await page.innerText("#outcome"), "Could not check");
  await assertInView(page, "#result");
});

test("a mirror offers no forms", async (t) => {
  const mirror = new Ledger();
  t.after(() => mirror.close());
  mirror.run("mirror", url, "copy", "--trust", mirror.write("trust", ledger.read("ledger/trust")));
  const page = await newPage(t, browser, await mirror.serve("copy"));
  await page.goto(`/runs/${sample.reported}`);
  assert.equal((await panelOf(page)).state, "passed");
  assert.equal(await page.locator(".compose").count(), 0);
  assertIncludes(await page.innerText("main"), "This is a mirror, so it takes no notes");
});
