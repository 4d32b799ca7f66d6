import { type ReactNode, useState } from "react";
import { useDraft } from "../../api/draft.ts";
import { tenantPath } from "../../api/routes.ts";
import { DialogButton } from "../../ui/action-button.tsx";
import { Segments } from "../../ui/choices.tsx";
import { Code } from "../../ui/code.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { Disclosure } from "../../ui/disclosure.tsx";
import { FormDialog } from "../../ui/form-dialog.tsx";
import { GracePeriod } from "../../ui/grace-period.tsx";
import { RefreshCw } from "../../ui/icons.ts";
import { RevealableSecret } from "../../ui/signing-secret.tsx";
import { SNIPPETS } from "./snippets.ts";

type Language = keyof typeof SNIPPETS;

const LANGUAGES = (Object.keys(SNIPPETS) as Language[]).map((name) => [name, name] as const);

export function SigningSecret({ id }: { id: string }): ReactNode {
  return (
    <RevealableSecret route={tenantPath("/endpoints/{endpoint_id}/secret", id)}>
      {(rotate) => (
        <DialogButton dialog={(close) => <Rotation rotate={rotate} close={close} />}>
          <RefreshCw />
          Rotate
        </DialogButton>
      )}
    </RevealableSecret>
  );
}

function Rotation({ rotate, close }: { rotate(body: object): Promise<void>; close(): void }): ReactNode {
  const draft = useDraft({ grace_seconds: "86400" });
  return (
    <FormDialog
      title="Rotate the signing secret?"
      submit="Rotate secret"
      isDangerous
      run={() => rotate(draft.values)}
      done="Rotated. Give your server the new secret."
      close={close}
    >
      <p className="text-muted">
        While both secrets work, each request is signed with both, so you can switch without missing one.
      </p>
      <GracePeriod {...draft.bind("grace_seconds")} of="secret" />
    </FormDialog>
  );
}

export function Verifying(): ReactNode {
  const [language, setLanguage] = useState<Language>("Node.js");
  return (
    <div className="panel overflow-hidden">
      <Disclosure summary={<span className="font-medium">How to verify a request</span>}>
        <p className="text-muted">
          Put the signing secret in <code>WEBHOOK_SECRET</code>, and check each request with this code, or with a
          Standard Webhooks library for your language. A request can arrive twice: a repeat has the same{" "}
          <code>webhook-id</code>.
        </p>
        <div className="flex items-center justify-between">
          <Segments
            label="Language"
            options={LANGUAGES}
            value={language}
            onChange={(chosen: Language) => setLanguage(chosen)}
          />
          <CopyButton text={SNIPPETS[language]} label="Copy code" />
        </div>
        <Code label="Verification code" keepsLines>
          {SNIPPETS[language]}
        </Code>
      </Disclosure>
    </div>
  );
}
