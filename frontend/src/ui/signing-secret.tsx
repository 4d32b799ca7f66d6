import { type ReactNode, useState } from "react";
import { useApi } from "../api/context.ts";
import { below, type Path } from "../api/routes.ts";
import type { SecretReply } from "../api/types.ts";
import { ActionButton } from "./action-button.tsx";
import { Copyable } from "./copy.tsx";
import { Eye } from "./icons.ts";

interface SecretProps {
  route: Path<"/destinations/{id}/secret" | "/tenants/{id}/endpoints/{endpoint_id}/secret">;
  /** Draws the button that rotates it. */
  children(rotate: (body?: object) => Promise<void>): ReactNode;
}

/** It reaches the browser only when asked for. */
export function RevealableSecret({ route, children }: SecretProps): ReactNode {
  const api = useApi();
  const [secret, setSecret] = useState<string>();
  const show = (reply: SecretReply): void => setSecret(reply.signing_secret);
  return (
    <div className="flex flex-wrap items-center gap-2">
      {secret ? (
        <Copyable text={secret} what="signing secret" />
      ) : (
        <ActionButton run={() => api.get(route).then(show)}>
          <Eye />
          Reveal
        </ActionButton>
      )}
      {children((body) => api.send("POST", below(route, "/rotation"), body).then(show))}
    </div>
  );
}
