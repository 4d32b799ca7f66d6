import { type ReactNode, useState } from "react";
import { useRead } from "../../api/reads.ts";
import type { RetentionReply } from "../../api/types.ts";
import { ActionButton, ConfirmButton } from "../../ui/action-button.tsx";
import { ChoiceCards } from "../../ui/choices.tsx";
import { FormSection } from "../../ui/form.tsx";
import { Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

const WINDOWS = [
  ["7", "7 days"],
  ["30", "30 days"],
  ["90", "90 days"],
] as const;

export function Retention(): ReactNode {
  return (
    <Page title="Data retention" about="One window for every project of the organisation." isNarrow>
      <FormSection
        title="Window"
        about="Each night, older events, attempts and quarantined requests are deleted for good."
      >
        <Loaded query={useRead<RetentionReply>("/retention")}>
          {({ retention }) => <WindowChoice key={retention.days} saved={retention.days} />}
        </Loaded>
      </FormSection>
    </Page>
  );
}

function WindowChoice({ saved }: { saved: number }): ReactNode {
  const { api } = useWorkspace();
  const [days, setDays] = useState(saved);
  const save = { kind: "primary", run: () => api.send("PATCH", "/retention", { days }), done: "Saved." } as const;
  return (
    <>
      <ChoiceCards
        label="Keep events for"
        options={WINDOWS}
        value={String(days)}
        onChange={(chosen) => setDays(Number(chosen))}
      />
      <p className="text-muted">Events with unfinished deliveries, daily metrics and all configuration are kept.</p>
      <div className="text-right">
        {days < saved ? (
          <ConfirmButton
            {...save}
            question={`Keep only ${days} days?`}
            consequence={`Tonight, everything older than ${days} days is deleted. There is no export and no undo.`}
            confirm="Shorten retention"
          >
            Save
          </ConfirmButton>
        ) : (
          <ActionButton {...save} disabled={days === saved}>
            Save
          </ActionButton>
        )}
      </div>
    </>
  );
}
