import { type ReactNode, useDeferredValue, useEffect } from "react";
import type { Draft } from "../../api/draft.ts";
import { ChoiceCards } from "../../ui/choices.tsx";
import { Input } from "../../ui/fields.tsx";
import { FieldRow, FormSection } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Loaded } from "../../ui/states.tsx";
import { RolePolicies, useAwsAccess } from "./aws-access.tsx";
import { KINDS } from "./labels.ts";
import { isTarget, type TargetValues } from "./target-values.ts";

interface Props {
  draft: Pick<Draft<TargetValues>, "values" | "set" | "bind">;
}

const CHOICES = Object.entries(KINDS)
  .filter(([type]) => type !== "listener")
  .map(([type, { label, about }]) => [type, label, about] as const);

export function KindPicker({ draft }: Props): ReactNode {
  return <ChoiceCards {...draft.bind("type")} label="Kind" options={CHOICES} />;
}

export function ArnInput({ draft, isSaved }: Props & { isSaved: boolean }): ReactNode {
  const { example } = KINDS[draft.values.type as keyof typeof KINDS];
  // The ARN decides the kind, so the picker follows one that is pasted.
  function onChange(arn: string): void {
    const service = /^\s*arn:[^:]*(:\w+:)/.exec(arn)?.[1];
    const [type = draft.values.type] =
      Object.entries(KINDS).find(([, kind]) => service && kind.example?.startsWith(`arn:aws${service}`)) ?? [];
    draft.set({ arn, type });
  }
  return (
    <Input {...draft.bind("arn")} onChange={onChange} label="ARN" isCode placeholder={example} disabled={isSaved} />
  );
}

export function TargetAccess({ draft }: Props): ReactNode {
  return (
    <FormSection title="Access" about="How Hookrail signs in to AWS. It never uses its own role for a destination.">
      <AwsLoginFields draft={draft} />
    </FormSection>
  );
}

const LOGINS = [
  ["granted", "Granted", "By the operator, in the CDK app"],
  ["role", "Role", "One that the operator lists"],
  ["keys", "Access keys", "Of an IAM user or an emulator"],
] as const;

/** Also used by an HTTP destination with SigV4. That has no "Granted" choice, because operators grant only ARNs. */
export function AwsLoginFields({ draft }: Props): ReactNode {
  const { login, type } = draft.values;
  const hasTarget = isTarget(type);
  const arn = useDeferredValue(hasTarget ? draft.values.arn.trim() : "");
  const access = useAwsAccess(arn);
  const needsKeys = access.data?.aws_access.assumes_roles === false;
  useEffect(() => {
    if (needsKeys && login !== "keys") draft.set({ login: "keys" });
  }, [needsKeys, login, draft]);
  return (
    <>
      {needsKeys ? (
        <p className="text-muted">This gateway is not on AWS, so it can assume no role and needs access keys.</p>
      ) : (
        <ChoiceCards {...draft.bind("login")} label="Sign in with" options={hasTarget ? LOGINS : LOGINS.slice(1)} />
      )}
      {login === "role" && (
        <Input
          {...draft.bind("aws.role_arn")}
          label="Role ARN"
          isCode
          placeholder="arn:aws:iam::123456789012:role/webhooks"
        />
      )}
      {login === "keys" && <Keys draft={draft} />}
      <Loaded query={access}>
        {({ aws_access: allowed }) => {
          if (login === "keys") return <RolePolicies policy={allowed.policy} />;
          if (login === "granted") {
            return hasTarget && <Listed what="granted targets" setting="grantTarget" arns={allowed.targets} />;
          }
          return (
            <>
              <Listed what="roles" setting="targetRoles" arns={allowed.roles} />
              <RolePolicies policy={allowed.policy} trust={allowed.trust_policy} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}

function Keys({ draft }: Props): ReactNode {
  return (
    <>
      <FieldRow>
        <Input {...draft.bind("aws.access_key_id")} label="Access key id" isCode />
        <Input {...draft.bind("aws.secret_access_key")} type="password" label="Secret access key" />
      </FieldRow>
      {isTarget(draft.values.type) && (
        <Input
          {...draft.bind("aws.endpoint")}
          label="Endpoint"
          isCode
          inputMode="url"
          hint="Only for an emulator. Blank is AWS. A new endpoint needs the secret key again."
        />
      )}
    </>
  );
}

function Listed({ what, setting, arns }: { what: string; setting: string; arns: string[] }): ReactNode {
  if (arns.length === 0) {
    return (
      <Notice tone="warn" title={`This project has no ${what}`}>
        The operator adds them with <code>{setting}</code> in the CDK app.
      </Notice>
    );
  }
  return (
    <Notice tone="neutral" title={`This project's ${what}`}>
      <ul>
        {arns.map((arn) => (
          <li key={arn}>
            <code className="select-all">{arn}</code>
          </li>
        ))}
      </ul>
    </Notice>
  );
}
