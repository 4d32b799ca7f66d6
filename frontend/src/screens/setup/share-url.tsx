import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useAction } from "../../api/action.ts";
import type { Version } from "../../api/client.ts";
import { changes } from "../../api/draft.ts";
import { useEdit } from "../../api/edit.ts";
import type { Provider, Source } from "../../api/types.ts";
import { Copyable } from "../../ui/copy.tsx";
import { Input } from "../../ui/fields.tsx";
import { Form, FormSection } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { accountInput, accountValues, missingSetting } from "../sources/account.ts";
import { AccountFields } from "../sources/account-fields.tsx";
import { ProviderNotes } from "../sources/provider-notes.tsx";
import { StepLink, useProgress } from "./progress.tsx";

const STORED = "One is stored. Leave this blank to keep it.";

export function ShareUrl({ version, provider }: { version: Version<Source>; provider?: Provider }): ReactNode {
  const { next } = useProgress();
  const draft = useEdit(version, {
    valuesOf: (saved) => ({
      ...accountValues(saved),
      verification_secret: "",
      verification_handshake_token: "",
      verification_header: saved.verification_header ?? "",
    }),
  });
  const source = draft.saved;
  const save = useAction(async () => {
    // A blank secret keeps the stored one. A blank header clears it.
    const filled = Object.entries(changes(draft.initial, draft.values)).filter(
      ([name, value]) => name === "verification_header" || value.trim() !== "",
    );
    const account = changes(accountInput(draft.initial, provider), accountInput(draft.values, provider));
    const input = { ...Object.fromEntries(filled.filter(([name]) => !(name in accountValues({})))), ...account };
    if (Object.keys(input).length > 0) await draft.save(input);
    await next();
  });
  const hasSecret = source.verification_secret_set || draft.values.verification_secret.trim() !== "";
  const isIncomplete = missingSetting(draft.values, provider) !== undefined;
  const isLocal = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/.test(source.url ?? "");

  return (
    <Form
      action={save}
      draft={draft}
      submit={
        provider?.takes_secret && !hasSecret
          ? "Continue without the secret"
          : isIncomplete
            ? "Continue without it"
            : "Continue"
      }
      beside={<StepLink step={1}>Back</StepLink>}
    >
      <FormSection title="Ingest URL" about={`Give this to ${provider?.name ?? "the sender"} as the webhook's URL.`}>
        <Copyable text={source.url ?? ""} what="ingest URL" />
        {isLocal && (
          <Notice tone="neutral" title="Only this machine can reach that address">
            For a real provider, put a tunnel in front and set <code>HOOKRAIL_PUBLIC_URL</code>. The test event needs
            neither.
          </Notice>
        )}
      </FormSection>
      <FormSection
        title={provider?.takes_secret === false ? "Verification" : "Secret"}
        about="With it, Hookrail refuses requests that the sender did not sign."
      >
        <ProviderNotes provider={provider} />
        <AccountFields provider={provider} bind={draft.bind} />
        {provider?.takes_secret && (
          <Input
            {...draft.bind("verification_secret")}
            type="password"
            label={provider.secret_label}
            hint={
              source.verification_secret_set
                ? STORED
                : `${provider.secret_help} Until it is set, requests wait in quarantine.`
            }
          />
        )}
        {!provider && (
          <p className="text-muted">
            {source.verification_enabled
              ? "This source checks the signature that is described in"
              : "For now this source accepts every request. If the sender signs them, describe its signature in"}{" "}
            <Link to="/sources/$id/edit" params={{ id: source.id }} className="link">
              the source's settings
            </Link>
            .
          </p>
        )}
        {provider?.takes_header && (
          <Input {...draft.bind("verification_header")} label="Header that carries it" isCode />
        )}
        {provider?.needs_handshake_token && (
          <Input
            {...draft.bind("verification_handshake_token")}
            type="password"
            label="Handshake token"
            hint={
              source.verification_handshake_token_set
                ? STORED
                : "Choose one and continue. Then give it to the provider with the URL."
            }
          />
        )}
      </FormSection>
    </Form>
  );
}
