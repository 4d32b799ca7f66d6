import type { ReactNode } from "react";
import type { Connection } from "../../api/types.ts";
import { connectionName } from "../../text/names.ts";
import { ActionButton, ConfirmButton } from "../../ui/action-button.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Ban, Pause, Play } from "../../ui/icons.ts";
import { useWorkspace } from "../../workspace/workspace.ts";
import { BacklogNow } from "./backlog.tsx";
import { changeStatus } from "./status-change.ts";

const NEXT = {
  active: { Icon: Pause, label: "Pause", next: "pause", done: "Paused. Deliveries are held until you resume." },
  paused: {
    Icon: Play,
    label: "Resume",
    next: "resume",
    done: "Resumed. Held deliveries are going out.",
  },
  disabled: { Icon: Play, label: "Enable", next: "resume", done: "Enabled. Replay sends the events that it missed." },
} as const;

export function ConnectionStatus({ connection }: { connection: Connection }): ReactNode {
  if (connection.status === "disabled") return <Badge>Disabled</Badge>;
  if (connection.paused_reason === "breaker") return <Badge tone="bad">Paused by breaker</Badge>;
  if (connection.paused_reason === "gone") return <Badge tone="bad">Paused: gone</Badge>;
  if (connection.status === "paused") return <Badge tone="warn">Paused</Badge>;
  return connection.unhealthy_since ? <Badge tone="bad">Unhealthy</Badge> : <Badge tone="good">Active</Badge>;
}

export function StatusButtons({ connection, kind }: { connection: Connection; kind?: "quiet" }): ReactNode {
  const { api, canEdit } = useWorkspace();
  if (!canEdit) return null;
  const { Icon, label, next, done } = NEXT[connection.status];
  return (
    <>
      <ActionButton kind={kind} run={() => changeStatus(api, connection, next)} done={done}>
        <Icon />
        {label}
      </ActionButton>
      {connection.status !== "disabled" && (
        <ConfirmButton
          kind={kind}
          question={`Disable ${connectionName(connection)}?`}
          consequence={
            <>
              Its held and pending deliveries are cancelled, and events that arrive meanwhile are not sent when it is
              enabled again. To lose nothing, pause it instead.
              <BacklogNow connectionId={connection.id} />
            </>
          }
          confirm="Disable connection"
          run={() => changeStatus(api, connection, "disable")}
          done="Disabled."
        >
          <Ban />
          Disable
        </ConfirmButton>
      )}
    </>
  );
}
