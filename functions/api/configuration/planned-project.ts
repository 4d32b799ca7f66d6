/**
 * The project as it will be after an apply. The commands check a record against others, as when a connection must name
 * one of its source's event types. Given this project, they accept changes that are valid only together.
 */
import type { Connection } from "../../core/config/connection.ts";
import { Connections } from "../../core/config/connection-store.ts";
import type { Source } from "../../core/config/source.ts";
import { Sources } from "../../core/config/source-store.ts";
import { once } from "../../core/platform/once.ts";
import type { Project } from "../../core/project.ts";
import type { Plan } from "./plan.ts";

/** What is written through it goes to the real project. `drafts` are sources that may not be stored yet. */
export function plannedProject({ project, connections }: Plan, drafts: Iterable<Source> = []): Project {
  const sources = new Map([...drafts].map((source) => [source.id, source]));
  const stored = once(() => Array.fromAsync(project.connections.all()));

  class PlannedSources extends Sources {
    override async get(id: string): Promise<Source | undefined> {
      return sources.get(id) ?? super.get(id);
    }
  }

  class PlannedConnections extends Connections {
    override async *all(): AsyncGenerator<Connection> {
      yield* [...connections.values()].flatMap((each) => each ?? []);
      yield* (await stored()).filter(({ id }) => !connections.has(id));
    }

    override async *allOfSource(sourceId: string): AsyncGenerator<Connection> {
      yield* [...connections.values()].flatMap((each) => (each?.sourceId === sourceId ? each : []));
      for await (const each of super.allOfSource(sourceId)) if (!connections.has(each.id)) yield each;
    }
  }

  return Object.assign(Object.create(project), {
    sources: new PlannedSources(project),
    connections: new PlannedConnections(project),
  });
}
