// The page of a static copy, under a path prefix and in a bucket. The ledger is fictional.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, beforeEach, test } from "node:test";

import { assertAccessible, assertIncludes, launch, newPage, panelOf } from "./support/browser.js";
import { Host, startBucket } from "./support/hosts.js";
import { kledger, Ledger } from "./support/ledger.js";
import { addNotes } from "./support/notes.js";
import { digestOfManifest, fillSample } from "./support/sample.js";

const phone = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
const id = "01900000-0000-7000-8000-000000000001";
const absent = `sha256:${"9".repeat(64)}`;
const markup = "<img src=x onerror=alert(1)> \u202e";
const key = ["--key", "reader.key"];

let ledger, browser, host, sample, site, named, upheld, report, erased, earlier;
before(async () => {
  ledger = new Ledger();
  sample = await fillSample(ledger);
  sample.addReruns();
  site = join(ledger.folder, "site");
  const withId = sample.runOf("sample-named", 7000, {}, markup);
  ledger.run("import", ledger.write("named.json", { run: { id }, manifest: withId }));
  named = await digestOfManifest(withId);
  [upheld] = await sample.publish(sample.runOf("sample-upheld", 5000));
  ledger.run("keygen", "reader.key");
  const attest = (...words) =>
    ledger.run("attest", sample.replicated, "--type", "reproduced", "--note", ...words, ...key)
      .digest;
  // These make the log and its map larger than one file each.
  await addNotes(ledger, sample.reproducible, 300);
  await addNotes(ledger, sample.replicated, 2);
  attest(markup, "--name", "Fictional reader", "--attach", ledger.write("log.txt", "A log"));
  erased = attest("Words to erase");
  ledger.run("erase", erased, "--reason", "Fictional");
  report = ledger.report(upheld, "incorrect_result", "It is stale");
  ledger.run("export", "site", "--proofs");
  earlier = ledger.read("site/checkpoint");
  ledger.run("prove", upheld, "-o", "earlier.proof");
  ledger.run("moderate", report, "--action", "uphold", "--reason", "The output is stale");
  ledger.run("export", "site");
  [host, browser] = await Promise.all([Host.serve(site), launch()]);
});
beforeEach(() => host?.reset());
after(() => Promise.all([browser?.close(), host?.close(), ledger?.close()]));

/** Loads the page afresh, even if only the fragment differs. */
async function visit(page, ref, url = host.url) {
  await page.goto("about:blank");
  await page.goto(`${url}/index.html#${ref}`);
  return panelOf(page);
}

async function open(t, ref, options) {
  const page = await newPage(t, browser, host.origin, options);
  return { page, ...(await visit(page, ref)) };
}

async function openFront(t, options) {
  const page = await newPage(t, browser, host.origin, options);
  await page.goto(`${host.url}/`);
  return page;
}

async function download(page, selector) {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
  return readFileSync(await saved.path(), "utf8");
}

const statesOfRows = (page) =>
  page.locator(".checked > li").evaluateAll((rows) => rows.map((row) => row.dataset.state));

test("a run's page shows what was proven, and builds the ledger's own proof", async (t) => {
  const { page, state, text } = await open(t, sample.replicated);
  assert.equal(state, "passed", text);
  host.assertWithinBudget();
  assertIncludes(text, "this server's own trust file", "4 manifests and 4 notes proven");
  for (const [part, shown] of Object.entries({
    value: "8.00 µs",
    evidence: "replicated",
    lifecycle: "active",
    tally: "2 of 2 labs agreed",
    digest: sample.replicated,
  }))
    assert.equal(await page.innerText(`#${part}`), shown);
  assert.equal(
    await digestOfManifest(JSON.parse(await page.textContent("#manifest"))),
    sample.replicated,
  );
  assertIncludes(
    await page.innerText("[aria-label=Notes]"),
    "<img src=x onerror=alert(1)> \\u202e",
    "Fictional reader (name not verified)",
    "erased the words of 1 note",
  );
  await assertAccessible(page);
  assert.equal(await download(page, "text=Download log.txt"), "A log");
  ledger.run("prove", sample.replicated, "--notes", "-o", "own.proof");
  assert.equal(await download(page, "#download"), ledger.read("own.proof"));
});

test("each kind of name and record has a page", async (t) => {
  const { page } = await open(t, id, phone);
  for (const ref of [
    id,
    named.slice(7),
    named.slice(7, 19),
    named.slice(0, 19).toUpperCase(),
    encodeURIComponent(named),
  ]) {
    assert.equal((await visit(page, ref)).state, "passed", ref);
    assert.equal(await page.innerText("#digest"), named);
  }
  assert.equal(await page.innerText("h1"), "<img src=x onerror=alert(1)> \\u202e");
  const { history, reruns } = ledger.run("show", sample.verified);
  for (const [ref, state, ...words] of [
    [sample.retracted, "ended", "Authentic, but retracted", "The timer was misread"],
    [sample.superseded, "ended", "Measured again", "Go to its successor"],
    [sample.reported, "passed", "Not in this ledger"],
    [upheld, "doubted", "upheld a report: incorrect result", "The output is stale"],
    [report, "passed", "It is stale", "ruling: upheld"],
    [erased, "passed", "A maintainer has erased its words"],
    [sample.operation, "passed", "OperationSpec", "Show manifest"],
    [reruns[0].result, "passed", "The result of a controlled rerun"],
    [history.at(-1).subjects.at(-1), "passed", "Artifact", "Download"],
    [absent, "absent", "has no such record"],
    [id.replace(/1$/, "2"), "absent", "Not in this ledger"],
    [absent.slice(0, 19), "unknown", "lists no record that starts with"],
    ["12345678", "unknown", "names no record"],
  ]) {
    const panel = await visit(page, ref);
    assert.equal(panel.state, state, `${ref}: ${panel.text}`);
    assertIncludes(await page.innerText("main"), ...words);
    if ([upheld, report, absent].includes(ref)) await assertAccessible(page);
  }
});

test("a link within the page leads on, and Back returns", async (t) => {
  const { page } = await open(t, sample.superseded);
  await page.click("text=Go to its successor");
  await page.waitForSelector(`#digest:text("${sample.verified}")`);
  await page.goBack();
  await page.waitForSelector("#outcome:text('Authentic, but superseded')");
  await page.click("header >> text=Check a citation");
  await page.waitForSelector("#ref-form");
  await assertAccessible(page);
});

test("no file that is changed, cut, lengthened or missing gives a green result", async (t) => {
  const ref = sample.replicated.slice(7, 19);
  const { page } = await open(t, ref);
  const kindOf = (path) => /^(tile\/\w+|proofs\/(root|lists)|\w+)/.exec(path)[0];
  const paths = host.served
    .map(({ path }) => path)
    .filter((path) => path !== "index.html")
    .sort();
  const kinds = [...new Set(paths.map(kindOf))];
  assert.deepEqual(kinds.toSorted(), [
    "checkpoint",
    "content",
    "proofs",
    "proofs/lists",
    "proofs/root",
    "records",
    "tile/1",
    "tile/entries",
    "trust",
  ]);
  const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes.at(at) ^ 1, at, at + 1);
  const faults = [
    (bytes) => flipped(bytes, bytes.length >> 1),
    (bytes) => flipped(bytes, bytes.length - 3),
    (bytes) => bytes.subarray(0, -1),
    (bytes) => Buffer.concat([bytes, Buffer.from("\n")]),
    () => null,
  ];
  for (const kind of kinds) {
    const ofKind = paths.filter((path) => kindOf(path) === kind);
    for (const [i, fault] of faults.entries()) {
      const target = ofKind[Math.floor((i * ofKind.length) / faults.length)];
      host.reset({
        change: (path, bytes) => (path.split("?")[0] === target ? fault(bytes) : bytes),
      });
      // The page checks again without a reload, which is quicker.
      await page.evaluate(() => dispatchEvent(new Event("hashchange")));
      const { state, text } = await panelOf(page);
      assert.notEqual(state, "passed", `${target}: ${fault}`);
      assert.equal(await page.locator("main .good").count(), 0);
      if (kind === "content") assertIncludes(await page.innerText("main"), "withholds its words");
      else assert.equal(await page.locator("#value").count(), 0, text);
      if (kind !== "checkpoint" && kind !== "content") assert.equal(state, "unknown", text);
    }
  }
});

test("a changed script does not run", async (t) => {
  host.reset({ change: (path, bytes) => String(bytes).replace(";base64,Ly8g", ";base64,Ly8h") });
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(`${host.url}/index.html#${sample.replicated}`);
  assertIncludes(await page.innerText("main"), "JavaScript, which has not run", "kledger verify");
});

test("a cache's old checkpoint is got round, or else is said to be old", async (t) => {
  host.reset({ change: (path, bytes) => (path === "checkpoint" ? earlier : bytes) });
  const { page, text } = await open(t, upheld);
  assertIncludes(text, "in doubt");
  host.reset({ change: (path, bytes) => (path.startsWith("checkpoint") ? earlier : bytes) });
  assertIncludes((await visit(page, upheld)).text, "Authentic, but out of date");
});

test("a missing file is named however the host answers, and /runs/REF leads to the page", async (t) => {
  const page = await newPage(t, browser, host.origin);
  for (const fallback of [
    { status: 404, page: "404.html" },
    { status: 200, page: "index.html" },
  ]) {
    for (const [lacking, words] of [
      ["proofs/", "must run `kledger export --proofs`"],
      ["records/", "the host has no records/"],
    ]) {
      host.reset({ fallback, change: (path, bytes) => (path.startsWith(lacking) ? null : bytes) });
      assertIncludes((await visit(page, named)).text, "Could not check", words);
    }
    host.reset({ fallback });
    for (const [path, ref] of [
      [`runs/${named}`, named],
      [`serving-runs/${id}/`, id],
    ]) {
      await page.goto(`${host.url}/${path}`, { waitUntil: "commit" });
      await page.waitForURL(`${host.url}/index.html#${ref}`);
      assert.equal((await panelOf(page)).state, "passed");
    }
  }
  host.reset({ fallback: { status: 404, page: "404.html" } });
  await page.goto(`${host.url}/runs/nothing`);
  assert.equal(await page.innerText("h1"), "Not found");
  await assertAccessible(page);
  await page.goto(`${host.url}#${named}`);
  assert.equal((await panelOf(page)).state, "passed");
});

test("the front page takes a name, a citation or a list, and puts problems first", async (t) => {
  const page = await openFront(t, phone);
  const check = async (text) => {
    await page.click(".brand");
    await page.fill("[name=refs]", text);
    await page.click("#ref-form button");
    return panelOf(page);
  };
  const [citation] = ledger.run("cite", sample.verified);
  assert.equal((await check(`${citation.note} ${citation.URL}.`)).state, "passed");
  assert.equal(await page.innerText("#digest"), sample.verified);
  assertIncludes(
    (await check(`${id}, ${host.url}/index.html#${sample.verified}`)).text,
    "All 2 checked",
  );
  const { digest } = ledger.run("show", id);
  const bibtex = ledger.print("cite", id, "--format", "bibtex");
  for (const once of [bibtex, `KernelIndex run ${id}, ${digest}.`]) {
    assert.equal((await check(once)).state, "passed");
    assert.equal(await page.innerText("#digest"), digest);
  }
  const two = await check(`${bibtex}\n@book{other,\n  title = {No run}\n}`);
  assertIncludes(two.text, "1 of 2 did not pass");
  const { state, text } = await check(
    [
      `https://kernelindex.com/runs/${id}`,
      sample.retracted,
      `${upheld} ${absent}`,
      "sha256:12x",
      "a typo, 5%",
    ].join("\n"),
  );
  assert.equal(state, "absent");
  assertIncludes(text, "5 of 6 did not pass");
  const states = ["ended", "doubted", "absent", "unknown", "unknown", "passed"];
  assert.deepEqual(await statesOfRows(page), states);
  await assertAccessible(page);
  await page.reload();
  await panelOf(page);
  assert.deepEqual(await statesOfRows(page), states);
});

test("a saved proof is checked, and compared with what the copy says now", async (t) => {
  const page = await openFront(t);
  const check = async (text) => {
    await page.click(".brand");
    await page.setInputFiles("#proof-file", {
      name: "run.proof",
      mimeType: "text/plain",
      buffer: Buffer.from(text),
    });
    await page.waitForSelector("#answer");
    return panelOf(page);
  };
  ledger.run("prove", named, "-o", "named.proof");
  const [proof, old] = [ledger.read("named.proof"), ledger.read("earlier.proof")];
  assertIncludes((await check(proof)).text, "Proof checked", "The saved proof is authentic");
  assertIncludes((await check(old)).text, "in doubt", "upheld a report");
  assert.equal((await check(proof.replace('"median":7000', '"median":700'))).state, "failed");
  assertIncludes((await check(proof.slice(0, 500))).text, "not a whole proof");
  await check(proof + old);
  assert.deepEqual(await statesOfRows(page), ["doubted", "passed"]);

  host.reset({ change: (path, bytes) => (path === "checkpoint" ? null : bytes) });
  assertIncludes((await check(old)).text, "not fully checked", "Not checked: upheld reports");
  assert.equal(await page.innerText("#value"), "5.00 µs");
  host.reset();

  // The same keys sign another entry in a copy of the ledger, which is a fork.
  cpSync(join(ledger.folder, "ledger"), join(ledger.folder, "fork"), { recursive: true });
  const apart = { cwd: ledger.folder, env: { XDG_STATE_HOME: join(ledger.folder, "fork-state") } };
  for (const words of [["adopt"], ["heartbeat"], ["prove", named, "-o", "fork.proof"]])
    assert.equal(kledger([...words, "--ledger", "fork"], apart).exit, 0);
  ledger.run("retract", sample.operation, "--reason", "Fictional");
  ledger.run("export", "site");
  assertIncludes((await check(ledger.read("fork.proof"))).text, "Verification failed", "FORK");
});

test("a reader's trust file replaces the host's, and the page says whose it used", async (t) => {
  const page = await openFront(t);
  const paste = async (text) => {
    await page.fill("[name=trust]", text);
    await page.click("text=Check again");
  };
  const trust = ledger.read("ledger/trust");
  await page.click("text=Use your own trust file");
  await paste(trust);
  await page.waitForSelector("text=the file that you gave");
  host.reset({ change: (path, bytes) => (path === "trust" ? null : bytes) });
  assertIncludes((await visit(page, named)).text, "Proof checked", "from your trust file");
  await page.click("text=Use your own trust file");
  await paste(trust.replace(/sha256:\w+/, absent));
  assertIncludes((await panelOf(page)).text, "WRONG_GENESIS", "against your trust file");
  assert.equal(await page.locator("#value").count(), 0);
});

test("hundreds of notes fit the budget, and thousands wait to be asked for", async (t) => {
  const { page, state, text } = await open(t, sample.reproducible);
  assert.equal(state, "passed", text);
  host.assertWithinBudget();
  assert.equal(await page.innerText(".note .prose >> nth=0"), "Fictional note 300");
  host.reset({ change: (path, bytes) => (path.startsWith("content/") ? null : bytes) });
  await page.click("text=Show more (290 left)");
  await page.waitForSelector("#outcome:text('content is withheld')");

  await addNotes(ledger, sample.reproducible, 701);
  const last = ledger.report(sample.reproducible, "other", "x");
  ledger.run("moderate", last, "--action", "uphold", "--reason", "Fictional");
  ledger.run("export", "site");
  host.reset();
  assertIncludes(
    (await visit(page, sample.reproducible)).text,
    "not fully checked",
    "too many notes",
  );
  host.assertWithinBudget();
  await page.click("text=Check all its notes");
  assertIncludes((await panelOf(page)).text, "in doubt", "1002 notes proven");
});

test("the page works from an S3 bucket, and notices a changed object", async (t) => {
  const small = new Ledger({ format: 1 });
  t.after(() => small.close());
  const { reported, retracted } = await fillSample(small);
  small.run("keygen", "reader.key");
  small.run("attest", reported, "--type", "reproduced", "--note", "In format 1", ...key);
  small.run("export", "site", "--proofs");
  const upload = startBucket(t, join(small.folder, "site"));
  const url = await upload();
  const page = await newPage(t, browser, url);
  assert.equal((await visit(page, reported.slice(7, 19), url)).state, "passed");
  assertIncludes(await page.innerText("main"), "257.9 µs", "In format 1");
  assert.equal((await visit(page, retracted, url)).state, "ended");

  const record = join(small.folder, `site/records/000/${reported.slice(7)}.json`);
  writeFileSync(record, readFileSync(record, "utf8").replace("257950", "157950"));
  await upload();
  assertIncludes((await visit(page, reported, url)).text, "Could not check", "FILE_DAMAGED");
});
