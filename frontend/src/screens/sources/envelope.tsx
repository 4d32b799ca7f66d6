import type { ReactNode } from "react";
import type { Draft } from "../../api/draft.ts";
import { ChoiceCards } from "../../ui/choices.tsx";
import { FormSection } from "../../ui/form.tsx";
import type { Values } from "./values.ts";

const BODIES = [
  ["true", "Envelope", "The type, the time and the data."],
  ["false", "Data alone", "As Svix sends it."],
] as const;

const SIGNATURES = [
  ["false", "Standard Webhooks", "The three webhook-* headers."],
  ["true", "Also as Svix", "Adds the three svix-* headers."],
] as const;

export function EnvelopeSection({ draft }: { draft: Draft<Values> }): ReactNode {
  return (
    <FormSection
      title="What subscribers get"
      about="A change of body applies to events published afterwards. Rules, keys and transforms read that same body."
    >
      <ChoiceCards {...draft.bind("envelope")} label="Body" options={BODIES} />
      <ChoiceCards {...draft.bind("svix_headers")} label="Signature headers" options={SIGNATURES} />
    </FormSection>
  );
}
