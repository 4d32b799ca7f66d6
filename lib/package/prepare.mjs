/**
 * npm runs this when it packs the package or installs it from git, and both need the build. It also runs it after
 * every install in a checkout, which does not. That install may lack the dev dependencies, Node 24 among them, so
 * this file is plain JavaScript.
 */
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const { INIT_CWD, npm_command } = process.env;

/** npm's own output, such as the tarball's name, stays alone on stdout. */
const npm = (args) => execSync(`npm ${args}`, { stdio: ["ignore", 2, 2] });

if (npm_command === "pack" || INIT_CWD !== process.cwd()) {
  if (!existsSync("node_modules/esbuild")) npm("ci --include=dev --global=false --dry-run=false");
  npm("run --silent build --global=false");
}
