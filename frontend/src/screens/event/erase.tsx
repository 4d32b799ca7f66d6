import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { startJob } from "../../api/jobs.ts";
import type { EventDetail } from "../../api/types.ts";
import { count } from "../../text/units.ts";
import { ConfirmButton } from "../../ui/action-button.tsx";
import { Eraser } from "../../ui/icons.ts";
import { useWorkspace } from "../../workspace/workspace.ts";
import { ERASED_WITH_IT } from "../events/bulk.tsx";

export function EraseButton({ event }: { event: EventDetail }): ReactNode {
  const { api, isAdmin } = useWorkspace();
  const navigate = useNavigate();
  if (!isAdmin) return null;
  async function erase(): Promise<void> {
    // Unlike a DELETE, this call gives the same job when it is repeated after a lost reply.
    await startJob(api, "/events/bulk_erase", { ids: [event.id] });
    await navigate({ to: "/events", replace: true });
  }
  const items = event.batch_size ? `, and so are its ${count(event.batch_size, "item")}` : "";
  return (
    <ConfirmButton
      question="Erase this event?"
      consequence={`Its body, headers and attempts are deleted${items}. ${ERASED_WITH_IT}`}
      confirm="Erase event"
      run={erase}
    >
      <Eraser />
      Erase
    </ConfirmButton>
  );
}
