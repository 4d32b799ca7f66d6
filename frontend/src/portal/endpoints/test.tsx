import { type ReactNode, useState } from "react";
import { matchesType } from "../../../../functions/core/message/type-pattern.ts";
import { useApi } from "../../api/context.ts";
import { useDraft } from "../../api/draft.ts";
import { useRead } from "../../api/reads.ts";
import { tenantPath } from "../../api/routes.ts";
import type { Endpoint } from "../../api/types.ts";
import { Samples } from "../../request/event-types.tsx";
import { DialogButton } from "../../ui/action-button.tsx";
import { Dialog, DialogEnd } from "../../ui/dialog.tsx";
import { Select } from "../../ui/fields.tsx";
import { FormDialog, LoadedDialog } from "../../ui/form-dialog.tsx";
import { Send } from "../../ui/icons.ts";
import { Notice } from "../../ui/notice.tsx";
import { Loaded } from "../../ui/states.tsx";
import { DeliveryCards } from "../events/delivery.tsx";
import { useApplications, useEvent } from "../reads.ts";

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
  const applications = useApplications();
  const [sentId, setSentId] = useState<string>();
  if (sentId) return <Result id={sentId} endpoint={endpoint} close={close} />;
  const isTaken = (name: string): boolean => (endpoint.event_types ?? ["*"]).some((each) => matchesType(each, name));
  return (
    <LoadedDialog title={TITLE} query={applications} close={close}>
      {({ sources }) => (
        <Choice
          {...{ endpoint, close }}
          names={sources.find(({ id }) => id === endpoint.source_id)?.event_types.filter(isTaken) ?? []}
          onSent={setSentId}
        />
      )}
    </LoadedDialog>
  );
}

function Choice({
  endpoint,
  names,
  onSent,
  close,
}: TestProps & { names: string[]; onSent(id: string): void }): ReactNode {
  const api = useApi();
  const draft = useDraft({ type: names[0] ?? "" });
  const query = { source_id: endpoint.source_id, name: draft.values.type };
  const type = useRead(tenantPath("/event_types"), { query, enabled: names.length > 0, keepsPrevious: true }).data
    ?.event_types[0];
  async function send(): Promise<void> {
    onSent((await api.send("POST", tenantPath("/endpoints/{endpoint_id}/test", endpoint.id), draft.values)).event.id);
  }
  return (
    <FormDialog title={TITLE} submit="Send" isWide staysOpen run={send} close={close}>
      <p className="text-muted">It is signed like a real event, and goes to this endpoint only.</p>
      <Select
        {...draft.bind("type")}
        label="Event type"
        options={names.map((name) => [name, name])}
        hint={type?.description}
      />
      {type?.example_json && <Samples type={{ ...type, schema_json: null }} />}
    </FormDialog>
  );
}

function Result({ id, endpoint, close }: TestProps & { id: string }): ReactNode {
  const { query, attempts } = useEvent(id);
  return (
    <Dialog title="Test event" isWide close={close}>
      <div aria-live="polite">
        <Loaded query={query}>
          {({ event }) =>
            event.deliveries.length === 0 ? (
              <Notice tone="warn" title="It was not sent, because this endpoint filters it out" />
            ) : (
              <DeliveryCards event={event} endpoints={[endpoint]} attempts={attempts} />
            )
          }
        </Loaded>
      </div>
      <DialogEnd close={close} />
    </Dialog>
  );
}
