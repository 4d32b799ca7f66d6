import type { ReactNode } from "react";
import { useProviders } from "../../api/reads.ts";
import type { Provider, Source } from "../../api/types.ts";
import { labelOf } from "../../text/labels.ts";
import { Badge } from "../../ui/badge.tsx";
import type { Option } from "../../ui/fields.tsx";
import { Notice } from "../../ui/notice.tsx";
import { accountValues, missingSetting } from "./account.ts";

export function Sender({ source }: { source: Source }): ReactNode {
  const provider = useProviders().data?.find(({ id }) => id === source.provider);
  return source.event_types ? "Your application" : (provider?.name ?? source.provider ?? "Custom");
}

/** What the source still needs in order to verify, in the form's words. Nothing until the providers have loaded. */
function useMissing(source: Source): string | undefined {
  const { data: providers } = useProviders();
  if (!(source.provider ? providers : source.verification_header)) return undefined;
  const provider = providers?.find(({ id }) => id === source.provider);
  if (!source.verification_secret_set && provider?.takes_secret !== false) return "secret";
  const setting = missingSetting(accountValues(source), provider);
  return setting && labelOf(setting).replace(/^./, (first) => first.toLowerCase());
}

export function VerificationBadge({ source }: { source: Source }): ReactNode {
  const missing = useMissing(source);
  const isKnown = useProviders().data !== undefined || !source.provider;
  if (source.event_types) return <Badge tone="info">API key</Badge>;
  if (!source.verification_enabled) return <Badge>Not verified</Badge>;
  return missing ? <Badge tone="warn">Needs its {missing}</Badge> : isKnown && <Badge tone="good">Verified</Badge>;
}

/** A source can be saved without its secret, and then does not do what its settings suggest. */
export function SecretNotice({ source, action }: { source: Source; action(label: string): ReactNode }): ReactNode {
  const missing = useMissing(source);
  if (!missing) return null;
  return (
    <Notice tone="warn" title={`This source has no ${missing} yet`} action={action(`Add the ${missing}`)}>
      {source.provider === "google_pubsub"
        ? "Until it has one, every message is refused, and Pub/Sub sends it again. Only test events pass."
        : source.provider
          ? "Until it has one, every real webhook is refused and goes to quarantine, from where it can be released. Only test events pass."
          : "Until it has one, no signature is checked, and anyone who has the URL can send events."}
    </Notice>
  );
}

export function providerOptions(providers: Provider[]): Option[] {
  return providers.map(({ id, name }): Option => [id, name]).sort(([, a], [, b]) => a.localeCompare(b));
}
