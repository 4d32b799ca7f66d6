/** Compares node_modules with the lock file. `npm ls` would too, but it takes a second, and is fooled by half an install. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The install script of this package downloads Node itself, to which `NODE` is a link. */
export const NODE_PACKAGE = "node_modules/node";
export const NODE = join(ROOT, "node_modules/.bin/node");

/** Someone who has turned install scripts off goes without that Node, and uses their own. */
const RUNS_SCRIPTS = process.env.npm_config_ignore_scripts !== "true";

/** @typedef {{ folder: string, version?: string, dev?: boolean, optional?: boolean }} Package */

/** @type {(lockFile: string) => Record<string, Omit<Package, "folder">>} */
const packagesIn = (lockFile) => JSON.parse(readFileSync(join(ROOT, lockFile), "utf8")).packages;

/** @type {(entry: Package) => boolean} */
export const isOnDisk = ({ folder }) => existsSync(join(ROOT, folder, "package.json"));

/** npm writes this record as the last step of an install, so whatever it lists was installed whole. */
function finishedPackages() {
  try {
    return packagesIn("node_modules/.package-lock.json");
  } catch {
    return {};
  }
}

/**
 * `broken` are the packages that are absent, half installed or of another version. `missing` are those of them that are needed.
 * @param {boolean} needsDev Whether the dev dependencies are needed too.
 * @returns {{ broken: Package[], missing: Package[], withDev: boolean }}
 */
export function inspect(needsDev) {
  const finished = finishedPackages();
  const locked = Object.entries(packagesIn("package-lock.json"))
    .filter(([folder]) => folder.includes("node_modules/"))
    .map(([folder, entry]) => ({ folder, ...entry }));
  const isSound = ({ folder, version }) =>
    folder in finished &&
    finished[folder].version === version &&
    (folder === NODE_PACKAGE && RUNS_SCRIPTS ? existsSync(NODE) : isOnDisk({ folder }));
  const broken = locked.filter((entry) => !isSound(entry));
  // An install without the dev dependencies would remove those that are there.
  const withDev = needsDev || locked.some(({ folder, dev }) => dev && folder in finished);
  // Most optional packages are for other platforms.
  const missing = broken.filter(({ dev, optional }) => !optional && (withDev || !dev));
  return { broken, missing, withDev };
}
