import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useDraft } from "../../api/draft.ts";
import { path } from "../../api/routes.ts";
import type { Source } from "../../api/types.ts";
import { checkedJson } from "../../text/typed.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { Input, Select, TextArea } from "../../ui/fields.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { FlaskConical, Megaphone } from "../../ui/icons.ts";
import { useWorkspace } from "../../workspace/workspace.ts";

export function SendButtons({ source }: { source: Source }): ReactNode {
  if (!useWorkspace().canEdit) return null;
  return (
    <>
      <DialogButton dialog={(close) => <SendDialog source={source} isTest close={close} />}>
        <FlaskConical />
        Send test event
      </DialogButton>
      {source.event_types && (
        <DialogButton dialog={(close) => <SendDialog source={source} close={close} />}>
          <Megaphone />
          Publish
        </DialogButton>
      )}
    </>
  );
}

function SendDialog({ source, isTest, close }: { source: Source; isTest?: boolean; close(): void }): ReactNode {
  const { api } = useWorkspace();
  const navigate = useNavigate();
  const draft = useDraft({ type: source.event_types?.[0] ?? "hookrail.test", tenant: "", data: "{}" });

  async function send(): Promise<void> {
    const labels = { type: draft.values.type, tenant: draft.values.tenant.trim() || undefined };
    const { event } = await (isTest
      ? api.send("POST", path("/sources/{id}/test", source.id), labels)
      : api.send("POST", path("/sources/{id}/events", source.id), publication(labels, draft.values.data)));
    await navigate({ to: "/events/$id", params: { id: event.id } });
  }

  return (
    <FormDialog
      title={isTest ? "Send a test event" : "Publish an event"}
      submit={isTest ? "Send" : "Publish event"}
      draft={draft}
      run={send}
      close={close}
    >
      <p className="text-muted">
        {isTest
          ? "It skips verification and dedupe, and is really delivered to each connection that matches."
          : "It is delivered to each subscriber, as if your application had published it."}
      </p>
      {source.event_types ? (
        <Select {...draft.bind("type")} label="Type" options={source.event_types.map((type) => [type, type])} />
      ) : (
        <Input {...draft.bind("type")} label="Type" isCode />
      )}
      {source.event_types && (
        <Input
          {...draft.bind("tenant")}
          label="Tenant"
          isCode
          hint="Optional. Only connections of the same tenant get it."
        />
      )}
      {!isTest && <TextArea {...draft.bind("data")} label="Data" rows={8} hint="JSON, sent exactly as typed." />}
    </FormDialog>
  );
}

function publication(labels: object, typed: string): string {
  return `${JSON.stringify(labels).slice(0, -1)},"data":${checkedJson("data", typed.trim())}}`;
}
