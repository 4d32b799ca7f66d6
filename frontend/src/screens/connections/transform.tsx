import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Draft } from "../../api/draft.ts";
import { Button } from "../../ui/button.tsx";
import { ChangedByOthers, GroupProblem } from "../../ui/field-notes.tsx";
import { TextArea } from "../../ui/fields.tsx";
import { FormSection } from "../../ui/form.tsx";
import { Plus } from "../../ui/icons.ts";
import { Loaded } from "../../ui/states.tsx";
import { TransformPreview } from "./transform-preview.tsx";
import type { Values } from "./values.ts";

const STARTER = `function transform(request, env) {
  // Also there to read: request.fields, .type, .method, .path and .query.
  // To send nothing, return { cancel: true }.
  return { headers: request.headers, body: request.body };
}
`;

export function TransformSection({ draft, connectionId }: { draft: Draft<Values>; connectionId?: string }): ReactNode {
  const { transformation: code, transformation_env: env, source_id: sourceId } = draft.values;
  const [isOpen, setOpen] = useState(code !== "");
  const isShown = isOpen || code !== "";
  // The editor is half a megabyte, so it is fetched on demand. React's `lazy` would show a spinner for 300 ms at least.
  const editor = useQuery({
    queryKey: ["editor"],
    queryFn: async () => ({ Editor: (await import("./editor.tsx")).Editor }),
    enabled: isShown,
    staleTime: "static",
  });
  function startWith(transformation: string): void {
    draft.set({ transformation, transformation_env: "" });
    setOpen(transformation !== "");
  }
  function change(transformation: string): void {
    draft.set({ transformation });
    setOpen(true);
  }
  return (
    <FormSection
      title="Transform"
      about="JavaScript that reshapes the headers and body before each attempt. It has no network, and one second."
    >
      {isShown ? (
        <>
          <div className="space-y-1">
            <Loaded query={editor}>
              {({ Editor }) => <Editor label="Transform code" code={code} onChange={change} />}
            </Loaded>
            <GroupProblem name="transformation" />
          </div>
          <TextArea
            {...draft.bind("transformation_env")}
            label="Secrets"
            placeholder="API_KEY=…"
            rows={2}
            hint="One NAME=value on each line. The code reads them as env.NAME. Once saved, they are never shown again."
          />
          {sourceId ? (
            <TransformPreview key={sourceId} connectionId={connectionId} sourceId={sourceId} code={code} env={env} />
          ) : (
            <p className="text-muted">Choose a source to preview the code.</p>
          )}
          <Button onClick={() => startWith("")}>Remove the transform</Button>
        </>
      ) : (
        <Button onClick={() => startWith(STARTER)}>
          <Plus />
          Add a transform
        </Button>
      )}
      <ChangedByOthers name="transformation" describe={(theirs) => theirs && <code>{theirs}</code>} />
    </FormSection>
  );
}
