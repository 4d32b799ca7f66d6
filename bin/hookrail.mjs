#!/usr/bin/env node
// A checkout runs its sources. An installed package has only their build, because Node strips no types under node_modules.
import { existsSync } from "node:fs";
import module from "node:module";
import { fileURLToPath } from "node:url";

// Most of a start is stripping types and compiling, so Node keeps the result. The folder is ours, not the shared /tmp,
// and Node goes without it if it cannot be written. An old Node has no such cache.
module.enableCompileCache?.(fileURLToPath(new URL("../dist/compile-cache", import.meta.url)));

const source = new URL("./hookrail.ts", import.meta.url);
const isCheckout = existsSync(source);
if (isCheckout) await (await import("../lib/checkout/install.mjs")).installAndRestartIfNeeded();
await import(isCheckout ? source.href : "../dist/cli/hookrail.mjs");
