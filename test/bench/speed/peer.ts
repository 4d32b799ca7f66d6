/** Debian's `webhook`, which checks the signature and runs a script that stores the body and forwards it. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { LOOPBACK, listen } from "../../../lib/local/listen.ts";
import { SECRET } from "../../support/samples.ts";
import { until } from "../rig/waiting.ts";

const SCRIPT = `#!/bin/sh -e
cp "$BODY" "$1.json"
exec curl -q -fsS -H "Content-Type: application/json" -H "Expect:" -H "X-GitHub-Delivery: $1" --data-binary "@$1.json" "$2"
`;

/** Undefined unless `webhook` and `curl` are on the PATH. */
export async function startPeer(folder: string, receiverUrl: string) {
  if (spawnSync("webhook", ["-version"]).status !== 0 || spawnSync("curl", ["--version"]).status !== 0) return;
  const [store, script, hooks] = ["peer", "forward.sh", "hooks.json"].map((name) => join(folder, name));
  const header = (name: string) => ({ source: "header", name });
  const hook = {
    id: "github",
    "execute-command": script,
    "command-working-directory": store,
    // Without this it would answer before the body is stored.
    "include-command-output-in-response": true,
    "pass-file-to-command": [{ source: "raw-request-body", envname: "BODY" }],
    "pass-arguments-to-command": [header("X-GitHub-Delivery"), { source: "string", name: receiverUrl }],
    "trigger-rule": {
      match: { type: "payload-hmac-sha256", secret: SECRET, parameter: header("X-Hub-Signature-256") },
    },
  };
  await mkdir(store);
  await writeFile(script, SCRIPT, { mode: 0o700 });
  await writeFile(hooks, JSON.stringify([hook]));

  // It cannot say which port it was given, so it gets one that was free a moment ago.
  const { port, stop } = await listen(createServer());
  await stop();
  const child = spawn("webhook", ["-ip", LOOPBACK, "-port", String(port), "-hooks", hooks], {
    env: { PATH: process.env.PATH },
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  const base = `http://${LOOPBACK}:${port}`;
  await until("webhook listens", () => {
    if (child.exitCode !== null) throw new Error("webhook did not start");
    return fetch(base).catch(() => false);
  });
  return {
    url: `${base}/hooks/github`,
    async [Symbol.asyncDispose]() {
      child.kill();
      await exited;
    },
  };
}
