/** Demoting or removing an admin, or revoking a key, revokes the invitations that they sent. This warns of that first. */
import type { Api } from "../../api/client.ts";
import type { Invitation } from "../../api/types.ts";
import { count } from "../../text/units.ts";
import { confirmFirst } from "../../ui/question.tsx";

/** For use within an action. It reads the invitations afresh, and asks only if the member or key has sent any. */
export async function confirmRevoking(api: Api, sender: { id: string; name: string }, confirm: string): Promise<void> {
  const pending = await api.all<Invitation>("/invitations", "invitations", { status: "pending" });
  const emails = pending.filter(({ created_by }) => created_by.id === sender.id).map(({ email }) => email);
  if (emails.length === 0) return;
  await confirmFirst({
    question: `This revokes ${count(emails.length, "pending invitation")}`,
    consequence: `${sender.name} invited ${emails.join(", ")}. Each link stops working for good, and an admin would have to send a new one.`,
    confirm,
    decline: "Go back",
  });
}
