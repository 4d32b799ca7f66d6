import type { ReactNode } from "react";
import { useFresh } from "../../api/edit.ts";
import { useProviders } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { Provider, Source } from "../../api/types.ts";
import { Check } from "../../ui/icons.ts";
import { Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { GiveDestination } from "./give-destination.tsx";
import { ChangeProvider, PickProvider } from "./pick-provider.tsx";
import { STEPS, useProgress } from "./progress.tsx";
import { ShareUrl } from "./share-url.tsx";
import { CancelButton, ResumeNotice } from "./unfinished.tsx";
import { Watch } from "./watch.tsx";

/** Each step saves real records. Going back to one changes them. */
export function Setup(): ReactNode {
  const { step, made } = useProgress();
  const sourceId = made.source_id;
  return (
    <Page title="Set up a webhook" isNarrow actions={sourceId && step < 4 && <CancelButton sourceId={sourceId} />}>
      <ol aria-label="Steps" className="grid grid-cols-4 gap-2">
        {STEPS.map((name, index) => (
          <li
            key={name}
            aria-current={index + 1 === step ? "step" : undefined}
            className={`flex items-start gap-1 border-t-[3px] pt-2 font-medium ${index < step ? "border-accent" : "text-muted"}`}
          >
            {index + 1 < step && <Check className="mt-0.5 text-accent max-sm:hidden" />}
            {name}
          </li>
        ))}
      </ol>
      {!sourceId && <ResumeNotice />}
      <Loaded query={useProviders()}>
        {(providers) =>
          sourceId ? (
            <Step key={step} step={step} sourceId={sourceId} providers={providers} />
          ) : (
            <PickProvider providers={providers} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Step({ step, sourceId, providers }: { step: number; sourceId: string; providers: Provider[] }): ReactNode {
  return (
    <Loaded query={useFresh<Source>(path("/sources/{id}", sourceId), "source")}>
      {(version) => {
        const source = version.record;
        const provider = providers.find(({ id }) => id === source.provider);
        if (step === 1) return <ChangeProvider version={version} providers={providers} />;
        if (step === 2) return <ShareUrl version={version} provider={provider} />;
        return step === 3 ? <GiveDestination source={source} /> : <Watch source={source} provider={provider} />;
      }}
    </Loaded>
  );
}
