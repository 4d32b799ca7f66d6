import type { ReactNode } from "react";
import { useDestination } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { Destination } from "../../api/types.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Countdown, Time } from "../../ui/time.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

export function HoldNotice({ destination: { id, name, held_until: until } }: { destination: Destination }): ReactNode {
  const { api, canEdit } = useWorkspace();
  if (!until) return null;
  const lift = canEdit && (
    <ActionButton run={() => api.send("DELETE", path("/destinations/{id}/hold", id))} done="The hold is lifted.">
      Lift the hold
    </ActionButton>
  );
  return (
    <Notice tone="warn" title={`${name} asked for a break`} action={lift}>
      Its <code>Retry-After</code> holds all of its deliveries until <Time at={until} /> (<Countdown to={until} />
      ). Waiting uses no attempts.
    </Notice>
  );
}

export function DestinationHold({ id }: { id: string }): ReactNode {
  const { data } = useDestination(id);
  return data && <HoldNotice destination={data.destination} />;
}
