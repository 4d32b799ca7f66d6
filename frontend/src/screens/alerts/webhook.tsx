import { type MouseEvent, type ReactNode, useRef, useState } from "react";
import { useAction } from "../../api/action.ts";
import type { Version } from "../../api/client.ts";
import { useEdit } from "../../api/edit.ts";
import { hasStatus } from "../../api/errors.ts";
import type { AlertWebhook, TestAlert } from "../../api/types.ts";
import { ConfirmButton } from "../../ui/action-button.tsx";
import { Button } from "../../ui/button.tsx";
import { Copyable } from "../../ui/copy.tsx";
import { Input } from "../../ui/fields.tsx";
import { Form } from "../../ui/form.tsx";
import { toast } from "../../ui/toast.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { LastAttempt } from "./last-attempt.tsx";

export function Webhook({ version }: { version: Version<AlertWebhook> }): ReactNode {
  const { api } = useWorkspace();
  const edit = useEdit(version, { valuesOf: ({ url }) => ({ url: url ?? "" }), method: "PUT" });
  const { route, name } = version;
  const { saved } = edit;
  const [test, setTest] = useState<TestAlert & { url: string | null }>();
  const wantsTest = useRef(false);
  const submit = useAction(() => (wantsTest.current ? sendTest() : save()));

  async function save(): Promise<void> {
    await edit.save(edit.values);
    setTest(undefined);
    toast("Saved.");
  }

  async function sendTest(): Promise<void> {
    const { url } = edit.isDirty ? await edit.save(edit.values) : (await api.version<AlertWebhook>(route, name)).record;
    const { alert } = await api.send("POST", "/alert_webhook/test");
    setTest({ ...alert, url });
  }

  /** Submits the form, so that a refused URL is marked. It is no submit button, because Enter would then press it. */
  function submitTest(event: MouseEvent<HTMLButtonElement>): void {
    wantsTest.current = true;
    event.currentTarget.form?.requestSubmit();
    wantsTest.current = false;
  }

  async function remove(): Promise<void> {
    await api.remove(version).catch((error) => {
      throw hasStatus(error, 412) ? new Error("Someone has just changed the URL, so nothing was removed.") : error;
    });
    setTest(undefined);
  }

  const beside = (
    <>
      {saved.url && (
        <ConfirmButton
          question="Remove the alert webhook?"
          consequence={`Alerts stop going to ${version.record.url}. Its secret is discarded, and setting a URL again makes a new one.`}
          confirm="Remove webhook"
          done="Removed."
          run={remove}
        >
          Remove
        </ConfirmButton>
      )}
      {edit.values.url.trim() && (
        <Button busy={false} onClick={submitTest}>
          {edit.isDirty ? "Save and send test alert" : "Send test alert"}
        </Button>
      )}
    </>
  );
  return (
    <Form action={submit} draft={edit} submit="Save" beside={beside}>
      <Input {...edit.bind("url")} label="URL" isCode inputMode="url" />
      {saved.secret && (
        <div>
          <p className="mb-1 font-medium">Signing secret</p>
          <Copyable text={saved.secret} what="signing secret" isSecret />
        </div>
      )}
      {saved.url && !edit.isDirty && <LastAttempt url={saved.url} test={test?.url === saved.url ? test : undefined} />}
    </Form>
  );
}
