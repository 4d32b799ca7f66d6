import { useMutation, useQuery } from "@tanstack/react-query";
import { useLocation, useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { unscoped } from "../../api/client.ts";
import { isTransient } from "../../api/errors.ts";
import { Button, buttonStyle } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { StandalonePage } from "../../ui/standalone-page.tsx";
import { Loading } from "../../ui/states.tsx";
import { SESSION_QUERY } from "../../workspace/session.ts";
import { lastIntent, rememberWantedPage, type SignInIntent, wantedPage } from "../../workspace/sign-in-memory.ts";
import { GitHubSignIn, LINKING } from "./github.tsx";
import { signInProblem } from "./problems.ts";

export function Login(): ReactNode {
  const { error: code, next } = useSearch({ strict: false });
  const token = new URLSearchParams(useLocation().hash).get("token");
  const navigate = useNavigate();
  const { mutate: redeem, ...redemption } = useMutation({
    mutationFn: (token: string) => unscoped.send("POST", "/session", { token }),
    onSuccess: () => location.replace(wantedPage()),
  });

  useEffect(() => {
    if (next) rememberWantedPage(next);
    if (!token) return;
    // The token leaves the address bar and the history at once.
    void navigate({ to: "/login", search: { next }, replace: true });
    redeem(token);
  }, [token, next, navigate, redeem]);

  if (token || redemption.isPending || redemption.isSuccess) return <Waiting />;
  if (redemption.isError) {
    const { error, variables: spent } = redemption;
    const retry = isTransient(error) && <Button onClick={() => redeem(spent)}>Try again</Button>;
    return <Failed problem={retry ? signInProblem("unavailable") : error.message} retry={retry} intent={{ next }} />;
  }
  if (code) {
    const intent = lastIntent();
    const invite = code.startsWith("invitation_") ? undefined : intent.invite;
    return <Failed problem={signInProblem(code)} intent={{ next: next ?? intent.next, invite }} />;
  }
  return (
    <StandalonePage title="Sign in">
      <GitHubSignIn intent={{ next }} />
      <ForOperators />
    </StandalonePage>
  );
}

function Waiting(): ReactNode {
  return (
    <StandalonePage title="Sign in">
      <Loading text="Signing in…" />
    </StandalonePage>
  );
}

/** A failure leaves an earlier session alone, as when the first owner declines to link GitHub. */
function Failed({ problem, retry, intent }: { problem: string; retry?: ReactNode; intent: SignInIntent }): ReactNode {
  const { data, isFetched } = useQuery({ ...SESSION_QUERY, retry: false });
  if (!isFetched) return <Waiting />;
  const user = data?.session.user;
  const isLinking = user?.github_login === null && !intent.invite;
  return (
    <StandalonePage title={intent.invite ? "Accept your invitation" : "Sign in"}>
      <Notice tone="bad" role="alert" title={problem} action={retry} />
      <GitHubSignIn intent={isLinking ? LINKING : intent} />
      {user ? (
        <a href={wantedPage()} className={buttonStyle()}>
          <span className="truncate">Continue as {user.name}</span>
        </a>
      ) : (
        !intent.invite && <ForOperators />
      )}
    </StandalonePage>
  );
}

function ForOperators(): ReactNode {
  return (
    <p className="border-t pt-4 text-muted">
      If you run this gateway, it prints a one-time sign-in link when it starts.{" "}
      <code className="whitespace-nowrap">hookrail login-link</code> makes another; on AWS, add{" "}
      <code className="whitespace-nowrap">--stack</code>.
    </p>
  );
}
