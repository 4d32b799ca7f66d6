import { type ReactNode, useState } from "react";
import { useRecord } from "../api/records.ts";
import { curlCommand } from "../text/curl.ts";
import { DialogButton } from "../ui/action-button.tsx";
import { Button } from "../ui/button.tsx";
import { Code } from "../ui/code.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Dialog, DialogEnd } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { Terminal } from "../ui/icons.ts";
import { useIsHidden } from "./body.tsx";
import { type StoredRequest, target } from "./request.tsx";

const MAX_SHOWN_BODY_BYTES = 100_000;

export function CopyAsCurl({ request }: { request: StoredRequest }): ReactNode {
  if (useIsHidden(request.body)) return null;
  return (
    <DialogButton dialog={(close) => <CurlDialog request={request} close={close} />}>
      <Terminal />
      Copy as curl
    </DialogButton>
  );
}

/** It aims at this machine unless told otherwise: sent to the ingest URL, it would be delivered for real. */
function CurlDialog({ request, close }: { request: StoredRequest; close(): void }): ReactNode {
  const [url, setUrl] = useState(`http://localhost:8080${target(request)}`);
  const source = useRecord("source", request.source_id).data;
  const command = (): string => curlCommand(request, url.trim());
  const ingestUrl = source?.url && !source.event_types && source.url + target(request).replace(/^\/(?=\?|$)/, "");
  return (
    <Dialog title="Copy as curl" close={close} isWide>
      <Input
        label="Send to"
        isCode
        value={url}
        onChange={setUrl}
        hint="The body is sent byte for byte. Redacted headers are left out."
      />
      <Code label="Command">
        {request.size > MAX_SHOWN_BODY_BYTES ? "The command is too long to show, but it can be copied." : command()}
      </Code>
      <DialogEnd close={close}>
        {ingestUrl && <Button onClick={() => setUrl(ingestUrl)}>Use the ingest URL</Button>}
        <CopyButton kind="primary" text={command} label="Copy command" />
      </DialogEnd>
    </Dialog>
  );
}
