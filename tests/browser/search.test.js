// Finding a run in KernelIndex's real catalog, and paging a group while the ledger grows.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import { assertAccessible, assertIncludes, launch, newPage } from "./support/browser.js";
import { Ledger } from "./support/ledger.js";
import { fillSample } from "./support/sample.js";

const data = process.env.KLEDGER_TEST_DATA ?? "";
const missing = !existsSync(join(data, "expected.json")) && `no reference data at ${data}`;
assert(!missing || process.env.CI !== "true", `${missing}, and in CI a skip is a failure`);

let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

const search = (page, query) => page.goto(`/search?${new URLSearchParams(query)}`);
const column = (page, n) => page.locator(`tbody td:nth-child(${n})`).allInnerTexts();
const links = (page) =>
  page.locator("td a[href^='/runs/']").evaluateAll((all) => all.map((a) => a.pathname));

async function turn(page, rel) {
  await page.goto(new URL(await page.getAttribute(`a[rel=${rel}]`, "href"), page.url()).href);
}

function assertDistinct(texts, count) {
  assert.equal(texts.length, count);
  assert.deepEqual([...new Set(texts)], texts);
}

describe("searching the real catalog", { skip: missing }, () => {
  let ledger, url;
  before(async () => {
    const exports = join(data, "kernelindex");
    const catalog = readdirSync(exports).find((name) => name.startsWith("catalog"));
    ledger = new Ledger("example.org/kernels");
    ledger.run("import", join(exports, catalog), join(data, "pages", "run-6650.txt"));
    url = await ledger.serve();
  });
  after(() => ledger?.close());

  test("words of hardware, model and source find runs, with a count", async (t) => {
    const page = await newPage(t, browser, url, { javaScriptEnabled: false });
    for (const [query, count] of [
      [{ q: "llama2 70b h100" }, "8"],
      [{ q: "Llama-2-70B", hardware: "h100" }, "8"],
      [{ q: "fp8 mi300x" }, "1,764"],
      [{ q: "gemm b200", kind: "BenchmarkRun" }, "1,802"],
      [{ q: "mlperf inference" }, "722"],
      [{ hardware: "H100", kind: "ServingRun" }, "14"],
    ]) {
      await search(page, query);
      assert.equal((await page.innerText("#count")).split(" ")[0], count, JSON.stringify(query));
    }
  });

  test("runs come first, the best first, and pages lead forth and back", async (t) => {
    const page = await newPage(t, browser, url, { javaScriptEnabled: false });
    await search(page, { q: "submission/6650" });
    const expected = ledger.run("digest", join(data, "pages", "run-6650.txt"));
    const run = expected.find(({ kind }) => kind === "BenchmarkRun");
    assert.equal((await links(page))[0], `/runs/${run.digest}`);

    await search(page, { q: "gemm" });
    assert.deepEqual(new Set(await column(page, 2)), new Set(["BenchmarkRun"]));
    await turn(page, "next");
    const second = await links(page);
    await turn(page, "next");
    assertIncludes(await page.innerText(".pager"), "101 to 150 of");
    assertDistinct([...second, ...(await links(page))], 100);
    await turn(page, "prev");
    assert.deepEqual(await links(page), second);
  });

  test("a link in brackets, or a shortened comparison key, leads to its page", async (t) => {
    const page = await newPage(t, browser, url, { javaScriptEnabled: false });
    const [run] = ledger.run("list", "--search", "hyena, b200", "--limit", "1");
    await search(page, { q: `<https://kernelindex.com/runs/${run.ids[0]}>` });
    assert.equal(page.url(), `${url}/runs/${run.digest}`);
    await search(page, { q: `${run.comparisonKey.slice(0, 23)}…` });
    assert.equal(page.url(), `${url}/groups/${run.comparisonKey}`);
  });

  test("rows and bars of one title differ, on a phone too", async (t) => {
    const page = await newPage(t, browser, url, { viewport: { width: 360, height: 800 } });
    await search(page, { q: "flashinfer_wrapper_8028be gemm_n34816_k5120" });
    const rows = await column(page, 1);
    assertDistinct(rows, 50);
    assertIncludes(rows[0], "m=1", "NVIDIA B200");
    await search(page, { q: "llama2 70b h100" });
    assertDistinct(await column(page, 1), 8);
    assertIncludes((await column(page, 1))[0], "16 accelerators");
    await assertAccessible(page);

    // These are three submissions of one team, and three measurements of one kernel.
    for (const key of ["a02255558d52", "670db39e50f7"]) {
      await page.goto(`/groups/sha256:${key}`);
      assertDistinct(await column(page, 2), 3);
      assertDistinct(await page.locator(".bar bdi").allInnerTexts(), 3);
    }
    await assertAccessible(page);
  });
});

test("a group's pages are as of one size", async (t) => {
  const ledger = new Ledger();
  t.after(() => ledger.close());
  const { runOf, publish, verified } = await fillSample(ledger);
  await publish(...Array.from({ length: 50 }, (_, i) => runOf("sample-slow", 20_000 + i)));
  const page = await newPage(t, browser, await ledger.serve(), { javaScriptEnabled: false });
  await page.goto(`/groups/${ledger.run("show", verified).comparisonKey}`);
  const first = await links(page);
  await publish(runOf("sample-fastest", 1));
  await turn(page, "next");
  assertDistinct([...first, ...(await links(page))], 56);
  assertIncludes(await page.innerText("main"), "when it had", "see it now");
});
