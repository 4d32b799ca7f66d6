import type { RequestHead } from "../../domain/model.ts";

/**
 * The URLs that the sender may have been given. They start from the configured public URL, never from `Host` or
 * `X-Forwarded-*`, which proxies rewrite. A path of `/` also stands for no path.
 */
export function publicUrls(url: string, { path, query }: RequestHead): string[] {
  return (path === "/" ? ["", "/"] : [path]).map((each) => `${url}${each}${query && `?${query}`}`);
}
