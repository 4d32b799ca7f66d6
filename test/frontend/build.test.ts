import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folder.ts";

const ROOT = join(import.meta.dirname, "../..");

test("two builds at once leave a whole app, a third does nothing, and a changed source replaces the old assets", async () => {
  const root = temporaryFolder();
  for (const part of ["frontend", "functions", "lib/client", "package.json", "package-lock.json", "tsconfig.json"]) {
    cpSync(join(ROOT, part), join(root, part), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"));
  const write = (text) => writeFileSync(join(root, "frontend/src/main.tsx"), `document.title = "${text}";`);
  const build = () => promisify(execFile)(process.execPath, [join(root, "frontend/build.ts")]);
  const page = join(root, "dist/frontend/index.html");
  const script = () => join(root, "dist/frontend", /src="(.*?)"/.exec(readFileSync(page, "utf8"))[1]);

  write("first");
  await Promise.all([build(), build()]);
  const [first, { ino }] = [script(), statSync(page)];
  expect(readFileSync(first, "utf8")).toContain("first");
  expect(readdirSync(join(root, "dist")).sort()).toEqual(["frontend", "frontend.sha256"]);

  await build();
  expect(statSync(page).ino).toBe(ino);

  write("second");
  await build();
  expect(readFileSync(script(), "utf8")).toContain("second");
  expect(existsSync(first)).toBe(false);
});
