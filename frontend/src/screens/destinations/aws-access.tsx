import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useRead } from "../../api/reads.ts";
import { path } from "../../api/routes.ts";
import type { AccessCheck, AwsAccessReply, Destination } from "../../api/types.ts";
import { ActionButton } from "../../ui/action-button.tsx";
import { Caption, Code } from "../../ui/code.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { Fact } from "../../ui/facts.tsx";
import { ShieldCheck } from "../../ui/icons.ts";
import { Notice } from "../../ui/notice.tsx";
import { useWorkspace } from "../../workspace/workspace.ts";

/** The reply has a policy only if `arn` is a whole one. */
export function useAwsAccess(arn: string): UseQueryResult<AwsAccessReply> {
  const isWhole = /^(arn(:[^:]*){4}:|s3:\/\/)./.test(arn);
  return useRead("/aws_access", { query: isWhole ? { arn } : {}, keepsPrevious: true });
}

export function RolePolicies({ policy, trust }: { policy: object | null; trust?: object | null }): ReactNode {
  return (
    <>
      {policy && <Policy title="IAM policy" about="to attach to the role or user" policy={policy} />}
      {trust && <Policy title="Trust policy" about="of the role" policy={trust} />}
    </>
  );
}

function Policy({ title, about, policy }: { title: string; about: string; policy: object }): ReactNode {
  const text = JSON.stringify(policy, null, 2);
  return (
    <Caption title={`${title} ${about}`}>
      <div className="relative">
        <Code label={title}>{text}</Code>
        <div className="absolute top-1 right-4">
          <CopyButton text={text} label={`Copy ${title}`} />
        </div>
      </div>
    </Caption>
  );
}

/** The rows of a destination's settings that concern AWS. */
export function AwsFacts({ destination: { id, arn, aws } }: { destination: Destination }): ReactNode {
  const { canEdit } = useWorkspace();
  return (
    <>
      <Fact label="ARN">{arn && <code>{arn}</code>}</Fact>
      <Fact label="Access">{arn && !aws && "Granted by the operator"}</Fact>
      <Fact label="Role">{aws?.role_arn && <code>{aws.role_arn}</code>}</Fact>
      <Fact label="Access key">{aws?.access_key_id && <code>{aws.access_key_id}</code>}</Fact>
      <Fact label="AWS endpoint">{aws?.endpoint && <code>{aws.endpoint}</code>}</Fact>
      <Fact label="Check">{arn && canEdit && <CheckAccess key={id} id={id} />}</Fact>
    </>
  );
}

const TONES = { allowed: "good", reachable: "good", unknown: "warn", failed: "bad" } as const;

function CheckAccess({ id }: { id: string }): ReactNode {
  const { api } = useWorkspace();
  const [result, setResult] = useState<AccessCheck>();
  async function check(): Promise<void> {
    setResult(undefined);
    const reply = await api.get(path("/destinations/{id}/access", id));
    setResult(reply.access);
  }
  return (
    <div className="space-y-2">
      <ActionButton run={check}>
        <ShieldCheck />
        Check access
      </ActionButton>
      {result && <Notice tone={TONES[result.status]} role="status" title={result.message} />}
    </div>
  );
}
