/** Tries the code as it is typed, on a recent event or on a made-up request. */

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ApiError } from "../../api/errors.ts";
import { RECENT_ONLY } from "../../api/feed.ts";
import { useRead } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { ListedEvent, PreviewReply } from "../../api/types.ts";
import { Body } from "../../request/body.tsx";
import { HeaderList } from "../../request/headers.tsx";
import { readHeaders, readVariables } from "../../text/typed.ts";
import { Button } from "../../ui/button.tsx";
import { Caption, Code } from "../../ui/code.tsx";
import { Input, type Option, Select, TextArea } from "../../ui/fields.tsx";
import { FieldRow } from "../../ui/form.tsx";
import { Play } from "../../ui/icons.ts";
import { Notice } from "../../ui/notice.tsx";
import { Loaded } from "../../ui/states.tsx";
import { shortTime } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { eventTitle } from "../events/status.tsx";

const OWN: Option = ["own", "A request of my own"];

interface Props {
  /** Absent until the connection is saved. */
  connectionId?: string;
  sourceId: string;
  code: string;
  env: string;
}

export function TransformPreview({ connectionId, sourceId, code, env }: Props): ReactNode {
  const { api } = useWorkspace();
  const recent = useRead("/events", {
    query: { source_id: sourceId, limit: "20", ...RECENT_ONLY },
  });
  const [chosen, choose] = useState<string>();
  const [own, setOwn] = useState({ target: "/", type: "", headers: "", body: "{}" });
  const bind = (name: keyof typeof own) => ({
    value: own[name],
    onChange: (value: string) => setOwn({ ...own, [name]: value }),
  });
  const eventId = chosen ?? recent.data?.events[0]?.id ?? OWN[0];

  const preview = useMutation({
    mutationFn: async (_typed: string) => {
      const [requestPath, ...query] = own.target.split("?");
      const request = () => ({
        path: requestPath,
        query: query.join("?"),
        type: own.type,
        headers: readHeaders("request.headers", own.headers),
        body: own.body,
      });
      const route = path(
        connectionId ? "/connections/{id}/transformation_preview" : "/sources/{id}/transformation_preview",
        connectionId || sourceId,
      );
      return api.send("POST", route, {
        ...(eventId === OWN[0] ? { request: request() } : { event_id: eventId }),
        code,
        transformation_env: readVariables("transformation_env", env),
      });
    },
  });
  // A result says nothing about other code, or another event.
  const typed = JSON.stringify([code, env, eventId, own]);
  const { data, error } = preview.variables === typed ? preview : {};

  return (
    <>
      <Loaded query={recent}>
        {({ events }) => (
          <div className="grid grid-cols-[minmax(0,1fr)_auto] items-end gap-2">
            <Select
              label="Try it on a recent event"
              value={eventId}
              onChange={choose}
              options={[...events.map(eventOption), OWN]}
            />
            <Button busy={preview.isPending} onClick={() => preview.mutate(typed)}>
              <Play />
              Preview
            </Button>
          </div>
        )}
      </Loaded>
      {recent.data && eventId === OWN[0] && (
        <>
          <FieldRow>
            <Input {...bind("target")} label="Its path and query" isCode />
            <Input {...bind("type")} label="Its type" isCode />
          </FieldRow>
          <TextArea {...bind("headers")} label="Its headers" placeholder="Content-Type: application/json" rows={2} />
          <TextArea {...bind("body")} label="Its body" rows={5} />
        </>
      )}
      {error && <Notice tone="bad" role="alert" title={error.message} />}
      <Result preview={data?.preview} logs={error instanceof ApiError ? error.logs : (data?.preview.logs ?? [])} />
    </>
  );
}

function eventOption(event: ListedEvent): Option {
  const start = event.body_preview?.slice(0, 40) ?? "";
  return [event.id, `${eventTitle(event)}, ${shortTime(event.received_at)} ${start}`.trim()];
}

function Result({ preview, logs }: { preview?: PreviewReply["preview"]; logs: string[] }): ReactNode {
  const outcome = preview?.cancelled ? "The transform ran, and would cancel this delivery." : "The transform ran.";
  return (
    <>
      {preview && <Notice tone="good" role="status" title={`${outcome} Nothing was delivered or saved.`} />}
      {preview && preview.ignored_fields.length > 0 && (
        <Notice tone="warn" title={`Returned, but without effect: ${preview.ignored_fields.join(", ")}`} />
      )}
      {logs.length > 0 && (
        <Caption title="Console">
          <Code label="Console">{logs.join("\n")}</Code>
        </Caption>
      )}
      {preview && !preview.cancelled && (
        <>
          <Body label="Preview body" text={preview.body} base64={preview.body_base64} fileName="preview" />
          <HeaderList label="Preview headers" headers={preview.headers} />
        </>
      )}
    </>
  );
}
