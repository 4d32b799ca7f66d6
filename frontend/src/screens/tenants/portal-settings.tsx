import type { ReactNode } from "react";
import { useAction } from "../../api/action.ts";
import type { Version } from "../../api/client.ts";
import { changes } from "../../api/draft.ts";
import { useEdit, useFresh } from "../../api/edit.ts";
import type { PortalSettings } from "../../api/types.ts";
import { readWords } from "../../text/typed.ts";
import { Input, TextArea } from "../../ui/fields.tsx";
import { Form, FormSection } from "../../ui/form.tsx";
import { Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { toast } from "../../ui/toast.tsx";

type Values = Record<keyof PortalSettings, string>;

export function PortalSettingsPage(): ReactNode {
  return (
    <Page
      title="Portal settings"
      about="The page in which each tenant of this project manages its own endpoints."
      back={["Tenants", "/tenants"]}
      isNarrow
    >
      <Loaded query={useFresh<PortalSettings>("/portal_settings", "portal_settings")}>
        {(version) => <SettingsForm version={version} />}
      </Loaded>
    </Page>
  );
}

function SettingsForm({ version }: { version: Version<PortalSettings> }): ReactNode {
  const edit = useEdit(version, { valuesOf, lists: ["frame_origins"] });
  const save = useAction(async () => {
    await edit.save(changes(inputOf(edit.initial), inputOf(edit.values)));
    toast("Saved.");
  });
  const { colour } = edit.values;
  return (
    <Form action={save} draft={edit} submit="Save">
      <FormSection title="Branding" about="The portal shows these in place of Hookrail's.">
        <Input {...edit.bind("name")} label="Application name" hint="Also signs the mail that tenants get." />
        <Input
          {...edit.bind("logo_url")}
          label="Logo URL"
          isCode
          inputMode="url"
          hint="An https:// image. It is shown 28 pixels high, on light and on dark."
        />
        <div className="grid grid-cols-[minmax(0,1fr)_auto] gap-2">
          <Input
            {...edit.bind("colour")}
            label="Colour"
            isCode
            placeholder="#4f46e5"
            hint="Any CSS colour. Text is shaded from it, so that it stays readable."
          />
          <input
            type="color"
            aria-label="Pick a colour"
            value={/^#[\da-f]{6}$/i.test(colour) ? colour : "#4f46e5"}
            onChange={(event) => edit.set({ colour: event.target.value })}
            className="mt-6 h-8 w-10 cursor-pointer"
          />
        </div>
      </FormSection>
      <FormSection
        title="Embedding"
        about="Only these sites may show the portal in a frame. A link always opens on its own."
      >
        <TextArea
          {...edit.bind("frame_origins")}
          label="Allowed origins"
          rows={4}
          placeholder="https://app.example.com"
          hint="One on each line. https://*.example.com allows every subdomain."
        />
      </FormSection>
    </Form>
  );
}

function valuesOf({ name, logo_url, colour, frame_origins }: PortalSettings): Values {
  return { name: name ?? "", logo_url: logo_url ?? "", colour: colour ?? "", frame_origins: frame_origins.join("\n") };
}

function inputOf(values: Values): object {
  return { ...values, frame_origins: readWords(values.frame_origins) };
}
