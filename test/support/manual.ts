/** Reads the examples out of the README and the manual, and runs them as a reader would. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { API_KEY } from "./client.ts";
import { dataFolder } from "./folder.ts";
import { COMMAND } from "./process.ts";

export const ROOT = join(import.meta.dirname, "../..");

export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const textOf = (page: string) => readFileSync(join(ROOT, page), "utf8");

/** A block that is a whole file gives the file's name after its language: `js title=order.js`. */
export function blocksOf(page: string) {
  return [...textOf(page).matchAll(/^```(\w*)(?: title=(\S+))?\n(.*?)^```/gms)].map(([, language, title, code]) => ({
    language,
    title,
    code,
  }));
}

export const commandsOf = (page: string) =>
  blocksOf(page).flatMap(({ language, code }) => (language === "sh" ? code : []));

export const fileOf = (page: string, name: string) => blocksOf(page).find(({ title }) => title === name).code;

const DONE = "\n--- done ---\n";

/**
 * One shell in an empty folder, with the manual's `api` and `get`. Variables last from one `run` to the next, which
 * gives what was printed, and fails if any command does.
 */
export function openTerminal(url: string, variables: object = {}) {
  const folder = dataFolder();
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const { PATH, NODE_COMPILE_CACHE } = process.env;
  const env = { PATH, NODE_COMPILE_CACHE, HOOKRAIL_URL: url, HOOKRAIL_API_KEY: API_KEY, ...variables };
  const shell = spawn("bash", ["-euo", "pipefail"], { cwd: folder, env, detached: true });
  const exited = once(shell, "exit");
  onTestFinished(async () => {
    shell.stdin.end();
    await exited;
  });

  let printed = "";
  for (const stream of [shell.stdout, shell.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      printed += text;
    });
  }

  // The shell leads a process group of its own, so its exit ends whatever the examples left running, and nothing else.
  // The real `npx` would find the command only inside the project.
  shell.stdin.write(`trap 'kill 0' EXIT
    npx() { [ "$1" = hookrail ]; shift; node ${JSON.stringify(COMMAND)} "$@"; }
    ${commandsOf("docs/first-webhook.md")[0]}\n`);

  return {
    folder,
    printed: () => printed,
    write: (name: string, text: string) => writeFileSync(join(folder, name), text),
    async run(commands: string) {
      const start = printed.length;
      shell.stdin.write(`{\n${commands}\n} < /dev/null\nprintf -- '${DONE}'\n`);
      const finished = () => printed.includes(DONE, start);
      const hasExited = exited.then(() => true);
      while (!finished()) {
        const stopped = await Promise.race([hasExited, once(shell.stdout, "data").then(() => false)]);
        if (stopped) expect.fail(`${commands}\nfailed with:\n${printed.slice(start)}`);
      }
      return printed.slice(start, printed.indexOf(DONE, start));
    },
  };
}
