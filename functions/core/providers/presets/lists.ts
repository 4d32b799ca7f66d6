/** For providers that send their events as a list inside a JSON object. */
import { BodyView } from "../../message/body-view.ts";
import type { JsonValue } from "../../message/json.ts";
import { itemsOf, type ListReader, type Reader } from "../event-types.ts";
import { withField } from "../schemes/body-fields.ts";
import type { Content, Preset } from "../types.ts";

/** Reads each event of the list as if it had come alone, or one that was split from it. */
export function eachEvent(batchPath: string, read: Reader): ListReader {
  return (request) =>
    itemsOf(request.view.listAt(batchPath) ?? request.view.json).map(({ bytes }) =>
      read({ ...request, view: new BodyView(bytes) }),
    );
}

/** For `{"events": […]}` in which each event has its own `id`. */
export const EVENT_LIST = {
  batchPath: "events",
  dedupeKey: "id",
  // The key of a batch that is not split. It is written as a list, so a batch of one differs from its own item.
  dedupeFallback({ view }) {
    const ids = [...itemsOf(view.at("events") ?? view.json).map((event) => event.get("id")?.string)];
    return ids.length > 0 && ids.every(Boolean) ? JSON.stringify(ids) : undefined;
  },
} satisfies Partial<Preset>;

export function hasNoEvents({ view }: Content): boolean {
  return view.listAt("events")?.items().next().done === true;
}

/** For signing as a provider that marks each item. Undefined if the body has no such list. */
export function withEachItem(body: Buffer, name: string, change: (item: JsonValue) => Buffer): Buffer | undefined {
  const list = new BodyView(body).listAt(name);
  return list && withField(body, name, `[${[...list.items().map(change)].join()}]`);
}
