export { Hookrail } from "./aws/hookrail.ts";
export type { HookrailProps } from "./aws/props.ts";
