// Ledgers in temporary folders, driven through the real program.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const program = process.env.KLEDGER;
assert(program, "set KLEDGER to the path of the program");

/** Runs `kledger --json`, whatever its exit code. */
export function kledger(args, options = {}) {
  const env = { ...process.env, KLEDGER_LEDGER: undefined, KLEDGER_TRUST: undefined };
  const done = spawnSync(program, ["--json", ...args], { encoding: "utf8", env, ...options });
  assert.ifError(done.error);
  return {
    exit: done.status,
    json: JSON.parse(done.stdout || "null"),
    said: done.stdout + done.stderr,
  };
}

export class Ledger {
  folder = mkdtempSync(join(tmpdir(), "kledger-browser-"));

  /** Without a `format`, it has the one that `init` chooses. */
  constructor({ origin = "sample.example/fictional", format } = {}) {
    const policy = format ? ["--policy", this.write("first.json", { format, rules: format })] : [];
    this.run("init", "ledger", "--origin", origin, ...policy);
  }

  /** Runs a command that must succeed, in the temporary folder. */
  run(...args) {
    const { exit, json, said } = kledger(["--ledger", "ledger", ...args], { cwd: this.folder });
    assert.equal(exit, 0, `kledger ${args.join(" ")}: ${said}`);
    return json;
  }

  /** Reports a run with the key `reporter.key`, which it makes if need be. Returns the digest. */
  report(run, reason, note) {
    const key = "reporter.key";
    if (!existsSync(join(this.folder, key))) this.run("keygen", key);
    return this.run("report", run, "--reason", reason, "--note", note, "--key", key).digest;
  }

  /** As run(), but returns what the command prints for people. */
  print(...args) {
    return execFileSync(program, ["--ledger", "ledger", ...args], {
      cwd: this.folder,
      encoding: "utf8",
    });
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  write(name, content) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    writeFileSync(join(this.folder, name), text, { mode: 0o600 });
    return name;
  }

  /** Starts the daemon on a free loopback port, and returns its address. */
  async serve(folder = "ledger") {
    this.daemon = spawn(program, ["serve", "--ledger", folder, "--listen", "127.0.0.1:0"], {
      cwd: this.folder,
      stdio: ["ignore", "pipe", "ignore"],
    });
    for await (const line of createInterface(this.daemon.stdout)) {
      const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
      if (url) return url;
    }
    throw new Error("the daemon did not start");
  }

  async close() {
    if (this.daemon?.kill()) await once(this.daemon, "exit");
    rmSync(this.folder, { recursive: true });
  }
}
