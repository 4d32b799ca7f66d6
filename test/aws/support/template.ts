import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { App, Stack } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { inject } from "vitest";
import { Hookrail, type HookrailProps } from "../../../lib/index.ts";
import "./assets.ts";

export const ACCOUNT = "000000000000";
export const GITHUB_SECRET = `arn:aws:secretsmanager:us-east-1:${ACCOUNT}:secret:hookrail/github-AbC123`;
export const CERTIFICATE = `arn:aws:acm:us-east-1:${ACCOUNT}:certificate/0b1c2d3e`;

const outdir = mkdtempSync(join(inject("runFolder"), "cdk-"));

/** CDK's validator is on. Assets are not copied, because these tests read only the template. */
const CONTEXT = { "@aws-cdk/core:validateAgainstDefaultRules": true, "aws:cdk:disable-asset-staging": true };

export function newStack(context = {}, props = {}) {
  return new Stack(new App({ outdir, context: { ...CONTEXT, ...context } }), "Hookrail", props);
}

/** `Template` also refuses a cycle of references. */
export function templateOf(props: HookrailProps = {}, stack = newStack()) {
  new Hookrail(stack, "Hookrail", props);
  return Template.fromStack(stack).toJSON();
}
