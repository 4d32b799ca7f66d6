import { Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { matchesType } from "../../../../functions/core/message/type-pattern.ts";
import { useApi } from "../../api/context.ts";
import { useDraft } from "../../api/draft.ts";
import { tenantPath } from "../../api/routes.ts";
import type { Endpoint, EventType } from "../../api/types.ts";
import { Samples } from "../../request/event-types.tsx";
import { DialogButton } from "../../ui/action-button.tsx";
import { Dialog, DialogEnd } from "../../ui/dialog.tsx";
import { Select } from "../../ui/fields.tsx";
import { FormDialog, LoadedDialog } from "../../ui/form-dialog.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Loaded } from "../../ui/states.tsx";
import { DeliveryCard } from "../events/delivery.tsx";
import { useCatalogue, useEvent } from "../reads.ts";

const TITLE = "Send a test event";

interface TestProps {
  endpoint: Endpoint;
  close(): void;
}

export function TestButton({ endpoint }: { endpoint: Endpoint }): ReactNode {
  return (
    <DialogButton kind="primary" dialog={(close) => <Test endpoint={endpoint} close={close} />}>
      <Send />
      Send test
    </DialogButton>
  );
}

function Test({ endpoint, close }: TestProps): ReactNode {
  const catalogue = useCatalogue();
  const [sentId, setSentId] = useState<string>();
  if (sentId) return <Result id={sentId} endpoint={endpoint} close={close} />;
  const patterns = endpoint.event_types ?? ["*"];
  return (
    <LoadedDialog title={TITLE} query={catalogue} close={close}>
      {({ event_types }) => (
        <Choice
          {...{ endpoint, close }}
          types={event_types.filter(
            ({ name, source_id }) =>
              source_id === endpoint.source_id && patterns.some((each) => matchesType(each, name)),
          )}
          onSent={setSentId}
        />
      )}
    </LoadedDialog>
  );
}

function Choice({
  endpoint,
  types,
  onSent,
  close,
}: TestProps & { types: EventType[]; onSent(id: string): void }): ReactNode {
  const api = useApi();
  const draft = useDraft({ type: types[0]?.name ?? "" });
  const type = types.find(({ name }) => name === draft.values.type);
  async function send(): Promise<void> {
    onSent((await api.send("POST", tenantPath("/endpoints/{endpoint_id}/test", endpoint.id), draft.values)).event.id);
  }
  return (
    <FormDialog title={TITLE} submit="Send" isWide staysOpen run={send} close={close}>
      <p className="text-muted">It is signed like a real event, and goes to this endpoint only.</p>
      <Select
        {...draft.bind("type")}
        label="Event type"
        options={types.map(({ name }) => [name, name])}
        hint={type?.description}
      />
      {type?.example_json && <Samples type={{ ...type, schema_json: null }} />}
    </FormDialog>
  );
}

function Result({ id, endpoint, close }: TestProps & { id: string }): ReactNode {
  return (
    <Dialog title="Test event" isWide close={close}>
      <div aria-live="polite">
        <Loaded query={useEvent(id)}>
          {({ event }) =>
            event.deliveries.length === 0 ? (
              <Notice tone="warn" title="It was not sent, because this endpoint filters it out" />
            ) : (
              event.deliveries.map((delivery) => (
                <DeliveryCard key={delivery.endpoint_id} eventId={id} delivery={delivery} endpoint={endpoint} />
              ))
            )
          }
        </Loaded>
      </div>
      <DialogEnd close={close} />
    </Dialog>
  );
}
