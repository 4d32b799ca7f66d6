import { createLink, useParams } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import { type ButtonProps, buttonStyle } from "./button.tsx";

function Anchor({ kind, ...anchor }: ComponentProps<"a"> & Pick<ButtonProps, "kind">): ReactNode {
  return <a {...anchor} className={buttonStyle(kind)} />;
}

export const ButtonLink = createLink(Anchor);

/** The `$id` in the current screen's path. */
export function usePathId(): string {
  return useParams({ strict: false }).id ?? "";
}
