import type { ReactNode } from "react";
import type { Draft } from "../../api/draft.ts";
import { useProviders } from "../../api/reads.ts";
import type { Provider, SourceInput } from "../../api/types.ts";
import { Button } from "../../ui/button.tsx";
import { ChoiceCards } from "../../ui/choices.tsx";
import { Input, TextArea } from "../../ui/fields.tsx";
import { FieldRow, FormSection } from "../../ui/form.tsx";
import { confirmFirst } from "../../ui/question.tsx";
import type { Subject } from "../../ui/record-form.tsx";
import { EditRecordPage, NewRecordPage, RecordForm, useRecordEdit } from "../../ui/record-form.tsx";
import { Loaded } from "../../ui/states.tsx";
import { BatchSection } from "./batches.tsx";
import { BodyFormatSection } from "./body-format.tsx";
import { EnvelopeSection } from "./envelope.tsx";
import { ReplySection } from "./reply.tsx";
import { SearchKeysSection } from "./search-keys.tsx";
import { changesOf, inputOf, providerOf, type Values, valuesOf, warningOf } from "./values.ts";
import { VerificationSection } from "./verification.tsx";

const KINDS = [
  ["ingest", "Receive webhooks", "A provider posts them to an ingest URL."],
  ["application", "Publish your own", "Your application sends events through the API."],
] as const;

export function NewSource(): ReactNode {
  return <NewRecordPage kind="source">{useSourceForm()}</NewRecordPage>;
}

export function EditSource(): ReactNode {
  return <EditRecordPage kind="source">{useSourceForm()}</EditRecordPage>;
}

/** Gives the function that draws the form, so that the presets are read at the same time as the source. */
function useSourceForm(): (subject: Subject<"source">) => ReactNode {
  const query = useProviders();
  return (subject) => (
    <Loaded query={query}>{(providers) => <SourceForm subject={subject} providers={providers} />}</Loaded>
  );
}

function SourceForm({ subject, providers }: { subject: Subject<"source">; providers: Provider[] }): ReactNode {
  const draft = useRecordEdit(subject, { valuesOf, lists: ["event_types", "search_keys"] });
  const { values, initial } = draft;
  const isSaved = draft.saved.id !== undefined;
  const provider = providerOf(values, providers);

  async function prepare(): Promise<SourceInput> {
    const input = (isSaved ? changesOf : inputOf)(values, initial, providers);
    const warning = warningOf(values, initial, providers);
    if (warning) await confirmFirst(warning);
    return input;
  }

  return (
    <RecordForm kind="source" edit={draft} prepare={prepare}>
      <FormSection title="Source">
        <Input {...draft.bind("name")} label="Name" />
        {!isSaved && (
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
      {values.kind === "application" && <EnvelopeSection draft={draft} />}
      {values.kind === "ingest" && <VerificationSection draft={draft} providers={providers} provider={provider} />}
      {values.kind === "ingest" && !provider && (
        <FormSection
          title="Event types"
          about="With a type, events can be filtered, and connections can subscribe to some of them."
        >
          <Input
            {...draft.bind("type_key")}
            label="Type key"
            isCode
            hint="The header, or else the body path, that holds the type. Blank gives events none."
          />
        </FormSection>
      )}
      {values.kind === "ingest" && <BodyFormatSection draft={draft} hasProvider={Boolean(provider)} />}
      {values.kind === "ingest" && <BatchSection draft={draft} usualPath={provider?.batch_path} />}
      {values.kind === "ingest" && <DedupeSection draft={draft} provider={provider} />}
      <SearchKeysSection draft={draft} />
      {values.kind === "ingest" && <ReplySection draft={draft} />}
    </RecordForm>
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
