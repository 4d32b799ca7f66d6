/**
 * npm runs this when it packs the package or installs it from git, and both need the build. It also runs it after
 * every install in a checkout, which does not. That install may lack the dev dependencies, Node 24 among them, so
 * this file is plain JavaScript.
 */
import { execSync } from "node:child_process";

const { INIT_CWD, npm_command } = process.env;

if (npm_command === "pack" || INIT_CWD !== process.cwd()) {
  // npm's own output, such as the tarball's name, stays alone on stdout.
  execSync("npm run --silent build --global=false", { stdio: ["ignore", 2, 2] });
}
