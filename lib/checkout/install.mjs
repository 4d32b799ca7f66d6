/**
 * Installs what a clone lacks: what running the gateway needs or, with `--dev`, everything. It only adds to a sound
 * install, so a gateway that is running from this folder is not disturbed.
 *
 * This folder is plain JavaScript with no dependencies, because it runs on whichever Node the machine has.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { exclusively } from "./mutex.mjs";
import { inspect, NODE, ROOT } from "./packages.mjs";
import { showProgress } from "./progress.mjs";

/** `global` and `dry-run` would be inherited from an `npm install --global` or `npm pack --dry-run` that led here. */
const NPM_INSTALL =
  "install --no-save --no-audit --no-fund --no-progress --loglevel=error --global=false --dry-run=false";

/** With more room for short-lived objects, npm spends less time collecting garbage while it unpacks. */
const NPM_ENV = { ...process.env, NODE_OPTIONS: `--max-semi-space-size=64 ${process.env.NODE_OPTIONS ?? ""}` };

/**
 * Says whether anything was missing. Ends the process if the install fails.
 * @param {{ dev: boolean }} needs
 */
async function ensureInstalled({ dev }) {
  if (inspect(dev).missing.length === 0) return false;
  const code = await exclusively(() => install(dev));
  if (code !== 0) process.exit(code);
  return true;
}

/** For `npx hookrail`. After an install, the command starts again on the Node that came with it. */
export async function installAndRestartIfNeeded() {
  if (!(await ensureInstalled({ dev: false })) || !existsSync(NODE)) return;
  process.exit(await exitCodeOf(spawn(NODE, process.argv.slice(1), { stdio: "inherit" }), "SIGTERM"));
}

/** @type {(dev: boolean) => Promise<number>} */
async function install(dev) {
  const { missing, withDev } = inspect(dev);
  // The install that we waited for may have done the work.
  if (missing.length === 0) return 0;

  await removeBroken();
  const progress = showProgress(withDev ? "to test and deploy Hookrail" : "to run Hookrail", missing);
  const args = [...NPM_INSTALL.split(" "), withDev ? "--include=dev" : "--omit=dev"];
  const npm = spawn("npm", args, { cwd: ROOT, env: NPM_ENV, stdio: ["ignore", "ignore", "inherit"] });
  // After a gentler signal, npm would unpack every package before it stopped.
  const code = await exitCodeOf(npm, "SIGKILL");
  progress.end(code === 0);
  if (code !== 0) await removeBroken();
  return code;
}

/** npm takes any folder with a package.json for a whole package, and would leave it as it is. */
async function removeBroken() {
  for (const { folder } of inspect(false).broken) {
    await rm(join(ROOT, folder), { recursive: true, force: true, maxRetries: 5 });
  }
}

/**
 * If we are asked to stop, the child gets `stopSignal`, so that it does not outlive us.
 * @type {(child: import("node:child_process").ChildProcess, stopSignal: NodeJS.Signals) => Promise<number>}
 */
async function exitCodeOf(child, stopSignal) {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(stopSignal));
  const [code] = await once(child, "exit");
  return code ?? 1;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await ensureInstalled({ dev: process.argv.includes("--dev") });
