import type { ReactNode } from "react";
import { useAction } from "../../api/action.ts";
import type { Version } from "../../api/client.ts";
import { changes } from "../../api/draft.ts";
import { useEdit, useFresh } from "../../api/edit.ts";
import { fieldError } from "../../api/errors.ts";
import { tenantPath } from "../../api/routes.ts";
import type { Endpoint, EndpointInput } from "../../api/types.ts";
import { headerLines, readHeaders, readWords } from "../../text/typed.ts";
import { buttonStyle } from "../../ui/button.tsx";
import { ChoiceCards } from "../../ui/choices.tsx";
import { Input, Select, TextArea } from "../../ui/fields.tsx";
import { Form, FormSection } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { confirmFirst } from "../../ui/question.tsx";
import { Loaded } from "../../ui/states.tsx";
import { toast } from "../../ui/toast.tsx";
import { useCanEdit } from "../access.ts";
import { PlaceLink, Screen } from "../frame.tsx";
import { go } from "../link.ts";
import { type Application, useApplications } from "../reads.ts";
import { TypeChoice } from "./type-choice.tsx";

type Subject = Version<Partial<Endpoint>>;
type Values = Record<"url" | "description" | "source_id" | "takes" | "event_types" | "headers", string>;

const TAKES = [
  ["all", "All events", "Also types that are added later."],
  ["some", "Selected events", "Only the types that you choose."],
] as const;

export function NewEndpoint(): ReactNode {
  return (
    <Screen title="Add endpoint" back={["Endpoints", {}]}>
      <Loaded query={useApplications()}>
        {({ sources }) => (
          <EndpointForm
            sources={sources}
            subject={{ route: "/endpoints", name: "endpoint", record: { source_id: sources[0]?.id } }}
          />
        )}
      </Loaded>
    </Screen>
  );
}

export function EditEndpoint({ id }: { id: string }): ReactNode {
  const applications = useApplications();
  return (
    <Screen title="Edit endpoint" back={["Endpoint", { view: "endpoint", id }]}>
      <Loaded query={useFresh<Endpoint>(tenantPath("/endpoints/{endpoint_id}", id), "endpoint")}>
        {(subject) => (
          <Loaded query={applications}>{({ sources }) => <EndpointForm sources={sources} subject={subject} />}</Loaded>
        )}
      </Loaded>
    </Screen>
  );
}

function EndpointForm({ subject, sources }: { subject: Subject; sources: Application[] }): ReactNode {
  const { id } = subject.record;
  const edit = useEdit(subject, { valuesOf, lists: ["event_types", "headers"], method: id ? "PATCH" : "POST" });
  const { values, initial } = edit;
  const save = useAction(async () => {
    const input = id ? changes(inputOf(initial), inputOf(values)) : inputOf(values);
    if (id && input.url) {
      await confirmFirst({
        question: "Change the URL?",
        consequence:
          "A new URL gets a new signing secret, so give that to your server. Events that are waiting go to the new URL.",
        confirm: "Change URL",
      });
    }
    const saved = await edit.save(input);
    toast(id ? "Saved." : "Endpoint added.");
    go({ view: "endpoint", id: saved.id }, { replace: true });
  });

  if (!useCanEdit(subject.record)) return <Notice tone="neutral" title="You can look, but not make changes here" />;
  if (sources.length === 0) return <Notice tone="neutral" title="There are no events to receive yet" />;
  const cancel = (
    <PlaceLink to={id ? { view: "endpoint", id } : {}} className={buttonStyle()}>
      Cancel
    </PlaceLink>
  );
  return (
    <Form action={save} draft={edit} submit={id ? "Save" : "Add endpoint"} beside={cancel} isPinned>
      <FormSection title="Address" about="It gets a POST for each event. Any 2xx answer counts as delivered.">
        <Input {...edit.bind("url")} label="URL" inputMode="url" placeholder="https://example.com/webhooks" />
        <Input
          {...edit.bind("description")}
          label="Description"
          hint="Optional. It helps you tell your endpoints apart."
        />
      </FormSection>
      <FormSection title="Events" about="Choose what this endpoint receives.">
        {!id && sources.length > 1 && (
          <Select
            {...edit.bind("source_id")}
            onChange={(source_id) => edit.set({ source_id, event_types: "" })}
            label="Events from"
            options={sources.map(({ id, name }) => [id, name])}
          />
        )}
        <ChoiceCards {...edit.bind("takes")} label="Receive" options={TAKES} />
        {values.takes === "some" && (
          <TypeChoice
            {...edit.bind("event_types")}
            sourceId={values.source_id}
            names={sources.find(({ id }) => id === values.source_id)?.event_types ?? []}
          />
        )}
      </FormSection>
      <FormSection title="Headers" about="Optional. Sent with every request, such as a token that your server expects.">
        <TextArea
          {...edit.bind("headers")}
          label="Custom headers"
          placeholder="Authorization: Bearer …"
          hint={`One “Name: value” on each line.${initial.headers && " Saved values are hidden: leave [redacted] to keep one."}`}
        />
      </FormSection>
    </Form>
  );
}

function valuesOf(endpoint: Partial<Endpoint>): Values {
  return {
    url: endpoint.url ?? "",
    description: endpoint.description ?? "",
    source_id: endpoint.source_id ?? "",
    takes: endpoint.event_types ? "some" : "all",
    event_types: endpoint.event_types?.join("\n") ?? "",
    headers: headerLines(endpoint.headers),
  };
}

function inputOf({ url, description, source_id, takes, event_types, headers }: Values): EndpointInput {
  const chosen = takes === "some" ? readWords(event_types) : null;
  if (takes === "some" && !chosen) throw fieldError("event_types", "choose at least one type of event");
  return { url: url.trim(), description, source_id, event_types: chosen, headers: readHeaders("headers", headers) };
}
