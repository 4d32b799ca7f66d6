/** What someone who holds the deployment's AWS credentials, or its data folder, can do without signing in. */
import { Refusal } from "../platform/refusal.ts";
import type { Runtime } from "../platform/runtime.ts";
import { newApiKey, OPERATOR, registerApiKey } from "./api-key-store.ts";
import { audited } from "./audit/audited-store.ts";
import { THE_OPERATOR } from "./audit/event.ts";
import { logDisclosure } from "./audit/log-store.ts";
import { Members } from "./member-store.ts";
import { normalEmail } from "./names.ts";
import { Organisation, type OrganisationItem } from "./organisation-store.ts";
import { type Holder, SignInTokens } from "./session-store.ts";

/** A link that signs in the member with that email, or else the first organisation's owner. */
export async function mintLoginLink(runtime: Runtime, { email }: { email?: string } = {}): Promise<string> {
  await runtime.vault.unlock();
  const first = (await (await Organisation.first(runtime)).read()) as OrganisationItem;
  const holder =
    email === undefined ? { userId: first.ownerId, organisationId: first.id } : await holderOf(runtime, email);
  const { token } = await new SignInTokens(runtime, "loginLink").issue(holder);
  const author = { organisation: new Organisation(runtime, holder.organisationId), actor: THE_OPERATOR };
  await logDisclosure(author, { action: "login_link.create", resourceId: holder.userId });
  return `${runtime.settings.appUrl}/login#token=${token}`;
}

/** A key that acts as an admin of the first organisation. */
export async function mintApiKey(runtime: Runtime, { name }: { name?: string } = {}): Promise<string> {
  await runtime.vault.unlock();
  const key = newApiKey();
  await registerOperatorKey(await Organisation.first(runtime), key, name?.trim() || "Operator's key");
  return key;
}

export async function registerOperatorKey(organisation: Organisation, secret: string, name: string): Promise<void> {
  const byOperator = audited(organisation, () => ({ organisation, actor: THE_OPERATOR }));
  await registerApiKey(byOperator, secret, { name, createdBy: OPERATOR });
}

async function holderOf(runtime: Runtime, typed: string): Promise<Holder> {
  const email = normalEmail(typed);
  for await (const organisation of Organisation.all(runtime)) {
    const profile = await new Members(organisation).withEmail(email);
    if (profile) return { userId: profile.id, organisationId: organisation.id };
  }
  throw new Refusal("not_found", `No member has the email "${email}". Leave it out to sign in as the owner.`);
}
