// Prints the digest of each manifest on standard input (JSON Lines), as KernelIndex computes it.
import { createHash } from "node:crypto";
import { stdin, stdout } from "node:process";
import { createInterface } from "node:readline";
import canonicalize from "canonicalize";

for await (const line of createInterface({ input: stdin })) {
  const { apiVersion, kind, spec } = JSON.parse(line);
  const hash = createHash("sha256").update(canonicalize({ apiVersion, kind, spec }));
  stdout.write(`sha256:${hash.digest("hex")}\n`);
}
