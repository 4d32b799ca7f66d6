import type { ReactNode } from "react";
import { type Action, useAction } from "../../api/action.ts";
import type { Version } from "../../api/client.ts";
import { type Draft, useDraft } from "../../api/draft.ts";
import { useEdit } from "../../api/edit.ts";
import { fieldError } from "../../api/errors.ts";
import type { Provider, Source } from "../../api/types.ts";
import { ChoiceCards } from "../../ui/choices.tsx";
import { GroupProblem } from "../../ui/field-notes.tsx";
import { Input } from "../../ui/fields.tsx";
import { Form } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { confirmFirst } from "../../ui/question.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { useProviderSearch } from "../sources/provider-search.tsx";
import { providerOptions } from "../sources/status.tsx";
import { changesOf, NONE, switchedTo, valuesOf, warningOf } from "../sources/values.ts";
import { useProgress } from "./progress.tsx";
import { rememberSetup } from "./unfinished.tsx";

const OTHER = "(other)";

type Choice = Record<"provider" | "name", string>;

function suggestedName(provider: string | null, providers: Provider[]): string {
  return providers.find(({ id }) => id === provider)?.name ?? "Webhooks";
}

function nameOf({ name, provider }: Choice, providers: Provider[]): string {
  return name.trim() || suggestedName(provider, providers);
}

export function PickProvider({ providers }: { providers: Provider[] }): ReactNode {
  const { api } = useWorkspace();
  const { next } = useProgress();
  const draft = useDraft({ provider: "", name: "" });
  const create = useAction(async () => {
    const { provider } = draft.values;
    if (!provider) throw fieldError("provider", "choose who sends the webhooks");
    const body = { name: nameOf(draft.values, providers), provider: provider === OTHER ? null : provider };
    const { source } = await api.send("POST", "/sources", body);
    rememberSetup(api, source.id);
    await next({ source_id: source.id });
  });
  return <ProviderForm action={create} draft={draft} providers={providers} />;
}

export function ChangeProvider({ version, providers }: { version: Version<Source>; providers: Provider[] }): ReactNode {
  const { next } = useProgress();
  const edit = useEdit(version, {
    // A name that was only suggested goes on following the provider.
    valuesOf: ({ provider, name }): Choice => ({
      provider: provider ?? OTHER,
      name: name === suggestedName(provider, providers) ? "" : name,
    }),
  });
  const save = useAction(async () => {
    const { provider } = edit.values;
    const before = valuesOf(edit.saved);
    const switched =
      provider !== edit.initial.provider && switchedTo(provider === OTHER ? NONE : provider, before, providers);
    const after = { ...before, ...switched, name: nameOf(edit.values, providers) };
    const warning = edit.saved.verification_secret_set && warningOf(after, before, providers);
    if (warning) await confirmFirst(warning);
    if (edit.isDirty) await edit.save(changesOf(after, before, providers));
    await next();
  });
  return <ProviderForm action={save} draft={edit} providers={providers} />;
}

function ProviderForm({
  action,
  draft,
  providers,
}: {
  action: Action;
  draft: Draft<Choice>;
  providers: Provider[];
}): ReactNode {
  const search = useProviderSearch(providers, draft.values.provider);
  const chosen = providers.find(({ id }) => id === draft.values.provider);
  return (
    <Form action={action} draft={draft} submit="Continue" isPinned>
      <div className="panel space-y-4 p-5">
        <div className="max-w-xs">{search.box}</div>
        <div className="relative max-h-[26rem] overflow-y-auto p-0.5">
          <ChoiceCards
            label="Who sends the webhooks?"
            {...draft.bind("provider")}
            options={[[OTHER, "Something else"], ...providerOptions(search.shown)]}
          />
        </div>
        {chosen && (
          <Notice tone="info" title={`You will need: ${chosen.secret_label}`}>
            {chosen.secret_help}
          </Notice>
        )}
        <GroupProblem name="provider" />
        <Input
          {...draft.bind("name")}
          label="Source name"
          placeholder={suggestedName(draft.values.provider, providers)}
        />
      </div>
    </Form>
  );
}
