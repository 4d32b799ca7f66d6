import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { unscoped } from "../../api/client.ts";
import { hasStatus } from "../../api/errors.ts";
import { ButtonLink } from "../../ui/links.tsx";
import { Notice } from "../../ui/notice.tsx";
import { StandalonePage } from "../../ui/standalone-page.tsx";
import { Failure, Loading } from "../../ui/states.tsx";
import { GitHubSignIn } from "./github.tsx";
import { signInProblem } from "./problems.ts";

export function Invite(): ReactNode {
  const { token = "" } = useParams({ strict: false });
  const { data, error, refetch } = useQuery({
    queryKey: ["invitation", token],
    queryFn: () => unscoped.send("POST", "/invitations/lookup", { token }),
  });
  const status = hasStatus(error, 404) ? "unknown" : data?.invitation.status;

  if (status === undefined) {
    return (
      <StandalonePage title="Invitation">
        {error ? <Failure error={error} retry={refetch} /> : <Loading />}
      </StandalonePage>
    );
  }
  if (status !== "pending") {
    return (
      <StandalonePage title="Invitation">
        <Notice tone="warn" title={signInProblem(`invitation_${status}`)} />
        <ButtonLink to="/login">Go to sign-in</ButtonLink>
      </StandalonePage>
    );
  }
  return (
    <StandalonePage title={`Join ${data?.invitation.organisation_name}`}>
      <p className="text-muted">Use the GitHub account on which the invited email address is verified.</p>
      <GitHubSignIn intent={{ invite: token }} />
    </StandalonePage>
  );
}
