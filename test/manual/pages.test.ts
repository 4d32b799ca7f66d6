import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, ROOT, textOf } from "../support/manual.ts";

const prose = (page: string) => textOf(page).replace(/^```.*?^```/gms, "");
const words = (page: string) => textOf(page).match(/\S+/g).length;

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  prose(page)
    .match(/(?<=^#+ ).+/gm)
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

test("every link leads to a file and a heading that exist", () => {
  const broken = [...PAGES, "CHANGELOG.md", "test/README.md", "test/bench/README.md"].flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const exists = existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return exists ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("every source file that the manual names exists", () => {
  const named = PAGES.flatMap((page) => prose(page).match(/(?<=`)(functions|lib|frontend|test)\/[\w./-]+(?=`)/g) ?? []);
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("the README links to every page", () => {
  expect(PAGES.filter((page) => page !== "README.md" && !textOf("README.md").includes(`(${page})`))).toEqual([]);
});

test("the manual stays short, and has no page too small to stand alone", () => {
  expect(PAGES.reduce((sum, page) => sum + words(page), 0)).toBeLessThan(20_000);
  expect(PAGES.filter((page) => words(page) < 300)).toEqual([]);
});
