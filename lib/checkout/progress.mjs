/** npm shows only a spinner, and nothing in a pipe. This counts the packages as they arrive on the disk. */
import { isOnDisk, NODE_PACKAGE } from "./packages.mjs";

const { stderr } = process;

/** A terminal has one line, which is redrawn. A pipe gets a new line each time. */
const [EVERY_MS, LINE_START, LINE_END] = stderr.isTTY ? [200, "\r\x1b[K", ""] : [2000, "", "\n"];

/** @type {(purpose: string, packages: import("./packages.mjs").Package[]) => { end(succeeded: boolean): void }} */
export function showProgress(purpose, packages) {
  const startedAt = Date.now();
  const elapsed = () => `${Math.round((Date.now() - startedAt) / 1000)} s`;
  // Install scripts run once all the packages are there.
  const node = packages.find(({ folder }) => folder === NODE_PACKAGE);

  stderr.write(`Installing the packages needed ${purpose}.\n`);
  const timer = setInterval(() => {
    const count = packages.filter(isOnDisk).length;
    const next = node && count === packages.length ? `, and now Node ${node.version}` : "";
    stderr.write(`${LINE_START}  ${count} of ${packages.length} packages${next} (${elapsed()})${LINE_END}`);
  }, EVERY_MS);

  return {
    end(succeeded) {
      clearInterval(timer);
      const outcome = succeeded
        ? `Installed in ${elapsed()}.`
        : "The install did not finish. Run the same command again.";
      stderr.write(`${LINE_START}${outcome}\n`);
    },
  };
}
