import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { toSegment } from "../../../functions/core/message/path-segment.ts";
import { SESSION_KEY } from "../api/cache.ts";
import { Api } from "../api/client.ts";
import { ApiContext } from "../api/context.ts";
import { type ApiError, hasStatus } from "../api/errors.ts";
import { pollingWait } from "../api/polling.ts";
import { path, tenantPath } from "../api/routes.ts";
import { Clock } from "../ui/icons.ts";
import { Failure, Loading } from "../ui/states.tsx";
import { CanWrite } from "./access.ts";
import { CataloguePage } from "./catalogue.tsx";
import { EndpointPage } from "./endpoints/endpoint.tsx";
import { EndpointsPage } from "./endpoints/endpoints.tsx";
import { EditEndpoint, NewEndpoint } from "./endpoints/form.tsx";
import { EventPage } from "./events/event.tsx";
import { EventsPage } from "./events/events.tsx";
import { Frame } from "./frame.tsx";
import { BRAND, LINK, usePlace } from "./link.ts";

const api = new Api({ base: path("/tenants/{id}", toSegment(LINK.tenant ?? "")), token: LINK.token });

const ENDINGS = {
  expired: "This link has expired",
  invalid: "This link no longer works",
  incomplete: "This link is incomplete",
};

/** Checks the link before any screen is shown. `api/cache.ts` has the check repeated whenever a call is refused. */
export function Gate(): ReactNode {
  return /^[!-~]+$/.test(LINK.token ?? "") && LINK.tenant ? <Session /> : <Ended reason="incomplete" />;
}

function Session(): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: SESSION_KEY,
    queryFn: ({ signal }) => api.get(tenantPath(""), {}, signal),
    refetchInterval: (query) => pollingWait(query, 60_000),
  });
  if (hasStatus(error, 401) || hasStatus(error, 404)) {
    return <Ended reason={(error as ApiError).code === "session_expired" ? "expired" : "invalid"} />;
  }
  if (!data) return <Frame>{error ? <Failure error={error} retry={refetch} /> : <Loading />}</Frame>;
  return (
    <ApiContext value={api}>
      <CanWrite value={!data.portal_session?.read_only}>
        <Frame account={data.tenant}>
          <CurrentScreen />
        </Frame>
      </CanWrite>
    </ApiContext>
  );
}

function CurrentScreen(): ReactNode {
  const { view, id } = usePlace();
  if (view === "endpoint" && id) return <EndpointPage key={id} id={id} />;
  if (view === "edit" && id) return <EditEndpoint key={id} id={id} />;
  if (view === "event" && id) return <EventPage key={id} id={id} />;
  if (view === "new") return <NewEndpoint />;
  if (view === "events") return <EventsPage />;
  return view === "types" ? <CataloguePage /> : <EndpointsPage />;
}

function Ended({ reason }: { reason: keyof typeof ENDINGS }): ReactNode {
  useEffect(() => {
    // Only a listed origin can be the parent, and the message holds no secret.
    if (parent !== window) parent.postMessage({ type: "hookrail.portal.ended", reason }, "*");
  }, [reason]);
  return (
    <Frame>
      <div role="alert" className="mx-auto flex max-w-md flex-col items-center gap-2 py-16 text-center">
        <span className="mb-2 rounded-xl bg-accent-soft p-3 text-accent">
          <Clock className="size-6" />
        </span>
        <h1 className="font-semibold text-xl tracking-tight">{ENDINGS[reason]}</h1>
        <p className="wrap-anywhere text-balance text-muted">
          {parent === window
            ? `Open your webhook settings from ${BRAND.name || "the application"} again`
            : "Reload the page"}{" "}
          to get a new one. {reason === "expired" && "Your endpoints are not affected."}
        </p>
      </div>
    </Frame>
  );
}
