#!/usr/bin/env node
// Nothing is imported up front: on an old Node, loading the program would fail before this check could explain why.
if (Number.parseInt(process.versions.node, 10) < 24) {
  console.error(`Hookrail needs Node 24 or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

const { run } = await import("../lib/cli/program.ts");
await run(process.argv);

export {};
