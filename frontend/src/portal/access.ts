import { createContext, use } from "react";
import type { Endpoint } from "../api/types.ts";

export const CanWrite = createContext(false);

/** Whether the link may change anything, or with `endpoint`, that endpoint. */
export function useCanEdit(endpoint?: Partial<Endpoint>): boolean {
  return use(CanWrite) && endpoint?.managed_by !== "operator";
}
