import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { changes, useAction } from "../../api/action.ts";
import { path } from "../../api/client.ts";
import { useProviders, useSource } from "../../api/reads.ts";
import type { Provider, Source } from "../../api/types.ts";
import { Button } from "../../ui/button.tsx";
import { ChoiceCards } from "../../ui/choices.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Input, TextArea } from "../../ui/fields.tsx";
import { type Draft, FieldRow, Form, FormSection, useDraft } from "../../ui/form.tsx";
import { ButtonLink, usePathId } from "../../ui/links.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { toast } from "../../ui/toast.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { inputOf, needsConfirming, type Values, valuesOf } from "./values.ts";
import { VerificationSection } from "./verification.tsx";

const KINDS = [
  ["ingest", "Receive webhooks", "A provider posts them to an ingest URL."],
  ["application", "Publish your own", "Your application sends events through the API."],
] as const;

export function NewSource(): ReactNode {
  return (
    <Page title="New source" back={["Sources", "/sources"]} isNarrow>
      <Loaded query={useProviders()}>{(providers) => <SourceForm providers={providers} />}</Loaded>
    </Page>
  );
}

export function EditSource(): ReactNode {
  const providers = useProviders();
  return (
    <DetailPage title="Edit source" back={["Sources", "/sources"]} isNarrow isForm query={useSource(usePathId())}>
      {({ source }, frame) => (
        <Page {...frame} title={`Edit ${source.name}`}>
          <Loaded query={providers}>{(all) => <SourceForm key={source.id} source={source} providers={all} />}</Loaded>
        </Page>
      )}
    </DetailPage>
  );
}

function SourceForm({ source, providers }: { source?: Source; providers: Provider[] }): ReactNode {
  const { api } = useWorkspace();
  const navigate = useNavigate();
  const draft = useDraft(valuesOf(source));
  const { values, initial } = draft;
  const [isAsking, setAsking] = useState(false);
  const providerOf = (each: Values): Provider | undefined => providers.find(({ id }) => id === each.provider);

  const save = useAction(async () => {
    const input = inputOf(values, initial, providerOf(values));
    const reply = await (source
      ? api.send<{ source: Source }>(
          "PATCH",
          path`/sources/${source.id}`,
          changes(inputOf(initial, initial, providerOf(initial)), input),
        )
      : api.send<{ source: Source }>("POST", "/sources", input));
    toast("Saved.");
    await navigate({ to: "/sources/$id", params: { id: reply.source.id } });
  });
  const mutate = (): void => (needsConfirming(values, initial) ? setAsking(true) : save.mutate());

  return (
    <>
      <Form
        action={{ ...save, mutate }}
        submit={source ? "Save" : "Create source"}
        beside={<ButtonLink to="..">Cancel</ButtonLink>}
        isPinned
      >
        <FormSection title="Source">
          <Input {...draft.bind("name")} label="Name" />
          {!source && (
            <ChoiceCards label="Purpose" options={KINDS} value={values.kind} onChange={(kind) => draft.set({ kind })} />
          )}
          {values.kind === "application" && (
            <TextArea
              {...draft.bind("event_types")}
              label="Event types"
              rows={6}
              hint="One on each line. Publishing any other type is refused."
            />
          )}
        </FormSection>
        {values.kind === "ingest" && (
          <VerificationSection draft={draft} providers={providers} provider={providerOf(values)} />
        )}
        {values.kind === "ingest" && <DedupeSection draft={draft} provider={providerOf(values)} />}
      </Form>
      {isAsking && <OpeningDialog close={() => setAsking(false)} confirm={save.mutate} />}
    </>
  );
}

function OpeningDialog({ close, confirm }: { close(): void; confirm(): void }): ReactNode {
  function goAhead(): void {
    close();
    confirm();
  }
  return (
    <Dialog title="Turn verification off?" close={close}>
      <p className="text-muted">
        Without a secret, anyone who learns the ingest URL can send events, and they will be delivered.
      </p>
      <div className="flex flex-wrap justify-end gap-2">
        <Button onClick={close}>Keep editing</Button>
        <Button kind="danger" onClick={goAhead}>
          Save without verification
        </Button>
      </div>
    </Dialog>
  );
}

function DedupeSection({ draft, provider }: { draft: Draft<Values>; provider?: Provider }): ReactNode {
  const suggested = provider?.dedupe_key;
  return (
    <FormSection title="Deduplication" about="A repeat within the window is stored and marked, but not delivered.">
      <FieldRow>
        <Input
          {...draft.bind("dedupe.window")}
          label="Dedupe window (seconds)"
          inputMode="numeric"
          hint="1 to 86400. Blank means off, or 60 if there is a key."
        />
        <Input
          {...draft.bind("dedupe.key")}
          label="Identity key"
          isCode
          hint="A header's name, or else a body path. Blank compares whole bodies."
        />
      </FieldRow>
      {suggested && draft.values["dedupe.key"] !== suggested && (
        <Button
          onClick={() =>
            draft.set({ "dedupe.key": suggested, "dedupe.window": draft.values["dedupe.window"] || "86400" })
          }
        >
          Dedupe by <code>{suggested}</code>
        </Button>
      )}
    </FormSection>
  );
}
