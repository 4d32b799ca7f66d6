import type { ReactNode } from "react";
import type { Binding, Draft } from "../../api/draft.ts";
import type { Provider } from "../../api/types.ts";
import { Button } from "../../ui/button.tsx";
import { Field, Input, type Option, Select, TextArea } from "../../ui/fields.tsx";
import { FieldRow, FormSection } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { AccountFields } from "./account-fields.tsx";
import { ProviderNotes } from "./provider-notes.tsx";
import { useProviderSearch } from "./provider-search.tsx";
import { providerOptions } from "./status.tsx";
import { CUSTOM, hasStored, KEPT, NONE, type Secret, secretOf, switchedTo, type Values } from "./values.ts";

interface Props {
  draft: Draft<Values>;
  providers: Provider[];
  /** The chosen one. */
  provider?: Provider;
}

export function VerificationSection({ draft, providers, provider }: Props): ReactNode {
  const { values, initial } = draft;
  const method = values.provider;
  const search = useProviderSearch(providers, method);
  const isStored = (name: Secret): boolean => hasStored(name, values, initial);
  const secret = (name: Secret): Binding & { isStored: boolean } => ({
    ...draft.bind(name),
    value: secretOf(name, values, initial),
    isStored: isStored(name),
  });
  const isReplaced = initial.verification_secret === KEPT && !isStored("verification_secret");
  const takesSecret = method !== NONE && provider?.takes_secret !== false;
  const blankMeans =
    isStored("verification_secret") || !provider
      ? "While it is blank, every request is accepted."
      : "It can be added later. Until then, requests wait in quarantine.";
  return (
    <FormSection title="Verification" about="A request that fails is answered 401 and kept in quarantine.">
      <Select
        {...draft.bind("provider")}
        onChange={(chosen) => draft.set(switchedTo(chosen, values, providers))}
        label="Provider"
        blank="None: accept every request"
        options={[[CUSTOM, "Another sender, with an HMAC signature"], ...providerOptions(search.shown)]}
        beside={search.box}
        hint={search.note}
      />
      {method !== NONE && isReplaced && (
        <Notice tone="warn" title={takesSecret ? "Give the new sender's secret" : "This sender needs no secret"}>
          The stored one belongs to the previous sender, and is deleted when you save.
        </Notice>
      )}
      <ProviderNotes provider={provider} />
      <AccountFields provider={provider} bind={draft.bind} />
      {takesSecret && (
        <SecretField
          {...secret("verification_secret")}
          label={provider?.secret_label ?? "Signing secret"}
          hint={`${provider?.secret_help ?? ""} ${blankMeans}`}
        />
      )}
      {method !== NONE && isStored("verification_secret") && (
        <SecretField
          {...secret("verification_previous_secret")}
          label="Previous secret"
          hint="While you change secrets, put the old one here. It is accepted until you blank it."
        />
      )}
      {provider?.needs_handshake_token && (
        <SecretField
          {...secret("verification_handshake_token")}
          label="Handshake token"
          hint="The verify token that you give the provider with the URL."
        />
      )}
      {(method === CUSTOM || provider?.takes_header) && (
        <FieldRow>
          <Input {...draft.bind("verification_header")} label="Signature header" isCode />
          <Input
            {...draft.bind("verification_signature_prefix")}
            label="Signature prefix"
            isCode
            hint={
              <>
                Stripped before comparing, like <code>sha256=</code>.
              </>
            }
          />
        </FieldRow>
      )}
      {method === CUSTOM && <HmacFields draft={draft} />}
      {(method === CUSTOM || Boolean(provider?.tolerance_seconds)) && (
        <Input
          {...draft.bind("verification_tolerance_seconds")}
          label="Tolerance (seconds)"
          inputMode="numeric"
          hint={`How far off the signed time may be. Blank ${provider ? `means ${provider.tolerance_seconds}` : "skips the check"}.`}
        />
      )}
    </FormSection>
  );
}

function HmacFields({ draft }: Pick<Props, "draft">): ReactNode {
  const choice = (name: keyof Values, options: Option[]): Binding & { options: Option[] } => ({
    ...draft.bind(name),
    value: draft.values[name] || (options[0]?.[0] ?? ""),
    options,
  });
  return (
    <>
      <FieldRow>
        <Select
          label="Algorithm"
          {...choice("verification_algorithm", [
            ["sha256", "SHA-256"],
            ["sha1", "SHA-1"],
            ["sha512", "SHA-512"],
          ])}
        />
        <Select
          label="Encoding"
          {...choice("verification_encoding", [
            ["hex", "Hex"],
            ["base64", "Base64"],
          ])}
        />
        <Select
          label="The secret is written as"
          {...choice("verification_secret_encoding", [
            ["text", "Text"],
            ["base64", "Base64"],
            ["hex", "Hex"],
          ])}
        />
        <Select
          label="Header format"
          {...choice("verification_header_format", [
            ["value", "Whole value"],
            ["kv", "key=value pairs"],
          ])}
        />
      </FieldRow>
      {draft.values.verification_header_format === "kv" && (
        <FieldRow>
          <Input {...draft.bind("verification_signature_key")} label="Signature key" isCode placeholder="v1" />
          <Input {...draft.bind("verification_timestamp_key")} label="Timestamp key" isCode />
        </FieldRow>
      )}
      <FieldRow>
        <TextArea
          {...draft.bind("verification_payload_template")}
          label="Payload template"
          rows={1}
          placeholder="{body}"
          hint={
            <>
              What is signed, like <code>{"{timestamp}.{body}"}</code>, or with{" "}
              <code>{"{url} {method} {header.Name} {inflated_body}"}</code>. <code>\n</code> is a line break.
            </>
          }
        />
        <Input
          {...draft.bind("verification_timestamp_header")}
          label="Timestamp header"
          isCode
          hint="If the time is not in the signature header."
        />
      </FieldRow>
    </>
  );
}

/** A stored secret is left alone until someone chooses to change it. */
function SecretField({
  label,
  hint,
  isStored,
  ...binding
}: Binding & { label: string; hint: string; isStored: boolean }): ReactNode {
  const isKept = binding.value === KEPT;
  const verb = isKept ? "Change" : "Keep";
  return (
    <Field
      label={label}
      name={binding.name}
      describe={(theirs) => theirs === KEPT && "A new secret"}
      hint={isKept ? "It is stored encrypted, and never shown." : hint}
    >
      {(control) => (
        <div className="flex gap-2">
          <input
            {...control}
            type="password"
            autoComplete="new-password"
            className="control"
            disabled={isKept}
            value={isKept ? "•".repeat(24) : binding.value}
            onChange={(event) => binding.onChange(event.target.value)}
          />
          {isStored && (
            <Button aria-label={`${verb} ${label.toLowerCase()}`} onClick={() => binding.onChange(isKept ? "" : KEPT)}>
              {verb}
            </Button>
          )}
        </div>
      )}
    </Field>
  );
}
