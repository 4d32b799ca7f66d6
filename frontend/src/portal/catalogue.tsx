import type { ReactNode } from "react";
import type { EventType } from "../api/types.ts";
import { EventTypeList } from "../request/event-types.tsx";
import { BookOpen } from "../ui/icons.ts";
import { SearchedList } from "../ui/searched-list.tsx";
import { Section } from "../ui/section.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Screen } from "./frame.tsx";
import { useApplications } from "./reads.ts";

export function CataloguePage(): ReactNode {
  const applications = useApplications();
  return (
    <Screen title="Event types" about="The events that an endpoint can receive.">
      <SearchedList<EventType>
        name="event_types"
        label="Find an event type"
        empty={<Empty icon={BookOpen} title="No event types yet" />}
      >
        {(types) => (
          <Loaded query={applications}>
            {({ sources }) =>
              sources.length === 1 ? (
                <EventTypeList types={types} />
              ) : (
                [...Map.groupBy(types, ({ source_id }) => source_id)].map(([id, own]) => (
                  <Section key={id} title={sources.find((source) => source.id === id)?.name ?? "Other events"}>
                    <EventTypeList types={own} />
                  </Section>
                ))
              )
            }
          </Loaded>
        )}
      </SearchedList>
    </Screen>
  );
}
