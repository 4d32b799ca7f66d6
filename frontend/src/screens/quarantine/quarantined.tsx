import { Navigate, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { hasStatus } from "../../api/errors.ts";
import { useRead } from "../../api/reads.ts";
import { below, path } from "../../api/routes.ts";
import { CopyAsCurl } from "../../request/copy-as-curl.tsx";
import { Origin } from "../../request/origin.tsx";
import { RequestView } from "../../request/request.tsx";
import { ActionButton, ConfirmButton } from "../../ui/action-button.tsx";
import { useFilters } from "../../ui/filters.tsx";
import { ButtonLink, usePathId } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { DetailPage, Page } from "../../ui/page.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";
import { SignatureCheck } from "./diagnosis.tsx";
import { QUARANTINE_FILTERS } from "./quarantine.tsx";

export function QuarantinedPage(): ReactNode {
  const { api, canEdit } = useWorkspace();
  const navigate = useNavigate();
  const route = path("/quarantined_webhooks/{id}", usePathId());
  const query = useRead(route);
  const search = useFilters(QUARANTINE_FILTERS).values;
  const released = useRead(below(route, "/release"), { enabled: hasStatus(query.error, 404) });
  if (released.data?.event_id) return <Navigate to="/events/$id" params={{ id: released.data.event_id }} replace />;

  async function release(): Promise<void> {
    const { event } = await api.send("POST", below(route, "/release"));
    await navigate({ to: "/events/$id", params: { id: event.id }, replace: true });
  }

  async function discard(): Promise<void> {
    await api.send("DELETE", route);
    await navigate({ to: "/quarantine", search, replace: true });
  }

  return (
    <DetailPage title="Refused request" back={["Quarantine", "/quarantine", search]} isNarrow query={query}>
      {({ quarantined_webhook: request }, frame) => (
        <Page
          {...frame}
          about={<Origin request={request} />}
          actions={
            <>
              <CopyAsCurl request={request} />
              {canEdit && (
                <ConfirmButton
                  question="Discard this request?"
                  consequence="It is deleted without being delivered. This cannot be undone."
                  confirm="Discard request"
                  run={discard}
                  done="Discarded."
                >
                  Discard
                </ConfirmButton>
              )}
              {canEdit && (
                <ActionButton kind="primary" run={release} done="Released. It is now an event.">
                  Release
                </ActionButton>
              )}
            </>
          }
        >
          <Notice
            tone="bad"
            title={request.reason}
            action={
              canEdit && (
                <ButtonLink to="/sources/$id/edit" params={{ id: request.source_id }}>
                  Edit the source
                </ButtonLink>
              )
            }
          >
            That was the reason when it arrived. Releasing checks it again with the source's present settings, as of its
            arrival, and delivers it if it passes.
          </Notice>
          <SignatureCheck id={request.id} />
          <RequestView request={request} />
        </Page>
      )}
    </DetailPage>
  );
}
