import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { path } from "../api/routes.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { ConfirmButton } from "./action-button.tsx";
import { Pencil, Trash2 } from "./icons.ts";
import { ButtonLink } from "./links.tsx";

interface RecordProps {
  kind: "source" | "destination" | "connection";
  id: string;
  name: string;
  /** Of deleting it. */
  consequence: ReactNode;
}

export function RecordButtons({ kind, id, name, consequence }: RecordProps): ReactNode {
  const { api, canEdit } = useWorkspace();
  const navigate = useNavigate();
  if (!canEdit) return null;
  async function remove(): Promise<void> {
    await api.send("DELETE", path(`/${kind}s/{id}`, id));
    await navigate({ to: `/${kind}s`, replace: true });
  }
  return (
    <>
      <ConfirmButton
        question={`Delete ${name}?`}
        consequence={consequence}
        confirm={`Delete ${kind}`}
        run={remove}
        done="Deleted."
      >
        <Trash2 />
        Delete
      </ConfirmButton>
      <ButtonLink to={`/${kind}s/$id/edit`} params={{ id }} kind="primary">
        <Pencil />
        Edit
      </ButtonLink>
    </>
  );
}
