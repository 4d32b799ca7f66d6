import { useNavigate, useSearch } from "@tanstack/react-router";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { useProviders, useSource } from "../../api/reads.ts";
import type { Provider } from "../../api/types.ts";
import { Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { GiveDestination, PickProvider, ShareUrl } from "./steps.tsx";
import { Watch } from "./watch.tsx";

const STEPS = ["Provider", "URL and secret", "Destination", "Test"];

/** Each step saves real records and notes its progress in the address, so a reload loses nothing. */
export function Setup(): ReactNode {
  const { source_id: sourceId, step } = useSearch({ strict: false });
  const navigate = useNavigate();
  const current = sourceId ? (step === "4" ? 3 : step === "3" ? 2 : 1) : 0;
  const advance = (id = sourceId): Promise<void> =>
    navigate({ to: "/setup", search: { source_id: id, step: String(current + 2) }, replace: true });

  return (
    <Page title="Set up a webhook" isNarrow>
      <ol aria-label="Steps" className="grid grid-cols-4 gap-2">
        {STEPS.map((name, index) => (
          <li
            key={name}
            aria-current={index === current ? "step" : undefined}
            className={`flex items-start gap-1 border-t-[3px] pt-2 font-medium ${index <= current ? "border-accent" : "text-muted"}`}
          >
            {index < current && <Check className="mt-0.5 text-accent max-sm:hidden" />}
            {name}
          </li>
        ))}
      </ol>
      <Loaded query={useProviders()}>
        {(providers) =>
          sourceId ? (
            <LaterStep sourceId={sourceId} current={current} providers={providers} next={advance} />
          ) : (
            <PickProvider providers={providers} next={({ id }) => advance(id)} />
          )
        }
      </Loaded>
    </Page>
  );
}

interface LaterProps {
  sourceId: string;
  current: number;
  providers: Provider[];
  next(): Promise<void>;
}

function LaterStep({ sourceId, current, providers, next }: LaterProps): ReactNode {
  return (
    <Loaded query={useSource(sourceId)}>
      {({ source }) => {
        if (current === 3) return <Watch source={source} />;
        if (current === 2) return <GiveDestination source={source} next={next} />;
        return <ShareUrl source={source} provider={providers.find(({ id }) => id === source.provider)} next={next} />;
      }}
    </Loaded>
  );
}
