import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { changes, useAction } from "../../api/action.ts";
import { path } from "../../api/client.ts";
import { useDestination } from "../../api/reads.ts";
import type { Destination, DestinationInput } from "../../api/types.ts";
import { headerLines, readHeaders, readNumber } from "../../text/typed.ts";
import { Input, Select, TextArea } from "../../ui/fields.tsx";
import { FieldRow, Form, FormSection, useDraft } from "../../ui/form.tsx";
import { ButtonLink, usePathId } from "../../ui/links.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { toast } from "../../ui/toast.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { FORMATS } from "./labels.ts";

type Values = Record<keyof DestinationInput, string>;

export function NewDestination(): ReactNode {
  return (
    <Page title="New destination" back={["Destinations", "/destinations"]} isNarrow>
      <DestinationForm />
    </Page>
  );
}

export function EditDestination(): ReactNode {
  return (
    <DetailPage
      title="Edit destination"
      back={["Destinations", "/destinations"]}
      isNarrow
      isForm
      query={useDestination(usePathId())}
    >
      {({ destination }, frame) => (
        <Page {...frame} title={`Edit ${destination.name}`}>
          <DestinationForm key={destination.id} destination={destination} />
        </Page>
      )}
    </DetailPage>
  );
}

function DestinationForm({ destination }: { destination?: Destination }): ReactNode {
  const { api } = useWorkspace();
  const navigate = useNavigate();
  const draft = useDraft(valuesOf(destination));
  const save = useAction(async () => {
    const input = inputOf(draft.values);
    const reply = await (destination
      ? api.send<{ destination: Destination }>(
          "PATCH",
          path`/destinations/${destination.id}`,
          changes(inputOf(draft.initial), input),
        )
      : api.send<{ destination: Destination }>("POST", "/destinations", input));
    toast("Saved.");
    await navigate({ to: "/destinations/$id", params: { id: reply.destination.id } });
  });

  return (
    <Form
      action={save}
      submit={destination ? "Save" : "Create destination"}
      beside={<ButtonLink to="..">Cancel</ButtonLink>}
      isPinned
    >
      <FormSection
        title="Endpoint"
        about="A URL never changes. To use another, create a destination and move the connections to it."
      >
        <Input {...draft.bind("name")} label="Name" />
        <Input {...draft.bind("url")} label="URL" isCode inputMode="url" disabled={Boolean(destination)} />
      </FormSection>
      <FormSection title="Request" about="Any 2xx answer is a success. Redirects are not followed.">
        <FieldRow>
          <Select
            {...draft.bind("format")}
            label="Format"
            blank="Detect from the URL"
            options={Object.entries(FORMATS)}
            hint="A chat format sends a summary with a link."
          />
          <Input {...draft.bind("timeout_seconds")} label="Timeout (seconds)" inputMode="numeric" hint="1 to 30." />
        </FieldRow>
        <TextArea
          {...draft.bind("headers")}
          label="Added headers"
          hint={
            <>
              One <code>Name: value</code> on each line. Saved values read <code>[redacted]</code>; leave that to keep
              them.
            </>
          }
        />
        {!destination && (
          <Input
            {...draft.bind("signing_secret")}
            type="password"
            label="Signing secret"
            hint="Blank makes a new one. Paste an existing whsec_ secret when migrating."
          />
        )}
      </FormSection>
      <FormSection title="Rate limit" about="Deliveries over the limit wait their turn and use no attempts.">
        <FieldRow>
          <Input
            {...draft.bind("rate_limit")}
            label="Most deliveries"
            inputMode="numeric"
            hint="Up to 100 a second or 6000 a minute. Blank is unlimited."
          />
          <Select
            {...draft.bind("rate_limit_period")}
            label="Period"
            options={[
              ["second", "Per second"],
              ["minute", "Per minute"],
            ]}
          />
        </FieldRow>
      </FormSection>
    </Form>
  );
}

function valuesOf(destination: Partial<Destination> = {}): Values {
  return {
    name: destination.name ?? "",
    url: destination.url ?? "",
    format: destination.format ?? "",
    timeout_seconds: String(destination.timeout_seconds ?? 10),
    headers: headerLines(destination.headers),
    signing_secret: "",
    rate_limit: String(destination.rate_limit ?? ""),
    rate_limit_period: destination.rate_limit_period ?? "second",
  };
}

function inputOf(values: Values): DestinationInput {
  return {
    name: values.name,
    url: values.url,
    format: (values.format || null) as DestinationInput["format"],
    timeout_seconds: readNumber("timeout_seconds", values.timeout_seconds),
    headers: readHeaders("headers", values.headers),
    signing_secret: values.signing_secret.trim() || null,
    rate_limit: readNumber("rate_limit", values.rate_limit),
    rate_limit_period: values.rate_limit_period as DestinationInput["rate_limit_period"],
  };
}
