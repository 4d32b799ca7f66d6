/** The filter `q`: a substring, in any letter case, of a request's path, query or body. */
import querystring from "node:querystring";
import type { BodyView } from "../message/body-view.ts";
import { nfc } from "../message/nfc.ts";
import type { RequestHead } from "../message/request.ts";
import { searchTexts } from "../message/search-text.ts";

type Url = Pick<RequestHead, "path" | "query">;
type Mask = (url: string) => string;

/** `view` is of the body as the reader may see it. `mask` hides from the URL what they may not. */
export function mentions(text: string, url: Url, view: BodyView, mask: Mask = String): boolean {
  return urlMentions(text, url, mask) || searchTexts(view).some(contains(text));
}

export function urlMentions(text: string, { path, query }: Url, mask: Mask): boolean {
  const url = mask(query ? `${path}?${query}` : path);
  // A plus in a query is a space to some senders, and a plus to others.
  const decoded = /[%+]/.test(url) ? [url, url.replaceAll("+", " ")].map((each) => querystring.unescape(each)) : [];
  return [url, ...decoded].map(nfc).some(contains(text));
}

function contains(text: string): (within: string) => boolean {
  const wanted = nfc(text).toLowerCase();
  return (within) => within.toLowerCase().includes(wanted);
}
