/** Settings from the CDK context, for a clone's own app. In anyone else's app, the context's names are theirs. */
import type { Stack } from "aws-cdk-lib";
import { type IVpc, Vpc } from "aws-cdk-lib/aws-ec2";
import type { HookrailProps } from "./props.ts";
import { SETTING_NAMES, SettingsError } from "./settings.ts";

/** Numbers and lists may still be strings here. The construct checks and converts each value. */
export function propsFromContext(stack: Stack): HookrailProps {
  const given = SETTING_NAMES.map((name) => [name, fromContext(stack, name)]);
  return { ...Object.fromEntries(given), vpc: lookUpVpc(stack) };
}

/** `-c name=$UNSET` gives an empty string, which means that there is no value. */
function fromContext(stack: Stack, name: string): unknown {
  const value = stack.node.tryGetContext(name) ?? undefined;
  return typeof value === "string" ? value.trim() || undefined : value;
}

function lookUpVpc(stack: Stack): IVpc | undefined {
  const vpcId = fromContext(stack, "vpc");
  if (vpcId === undefined) return undefined;
  if (typeof vpcId === "string" && /^vpc-[\da-f]+$/.test(vpcId)) return Vpc.fromLookup(stack, "Vpc", { vpcId });
  throw new SettingsError("vpc must be the id of a VPC, such as vpc-0a1b2c3d.");
}
