#!/usr/bin/env node
// A checkout runs its sources. An installed package has only their build, because Node strips no types under node_modules.
import { existsSync } from "node:fs";

const source = new URL("./hookrail.ts", import.meta.url);
const isCheckout = existsSync(source);
if (isCheckout) await (await import("../lib/checkout/install.mjs")).installAndRestartIfNeeded();
await import(isCheckout ? source.href : "../dist/cli/hookrail.mjs");
