import { useMutation, useQuery } from "@tanstack/react-query";
import { useLocation, useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { type Query, queryString, unscoped } from "../../api/client.ts";
import type { SignInReply } from "../../api/types.ts";
import { buttonStyle } from "../../ui/button.tsx";
import { Doorway } from "../../ui/doorway.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Loaded, Loading } from "../../ui/states.tsx";
import { signInProblem } from "./problems.ts";

export function Login(): ReactNode {
  const { error: code, next } = useSearch({ strict: false });
  const token = new URLSearchParams(useLocation().hash).get("token");
  const navigate = useNavigate();
  const {
    mutate: redeem,
    error,
    isPending,
    isSuccess,
  } = useMutation({
    mutationFn: (token: string) => unscoped.send("POST", "/session", { token }),
    onSuccess: () => location.replace("/"),
  });

  useEffect(() => {
    if (!token) return;
    // The token leaves the address bar and the history at once.
    void navigate({ to: "/login", replace: true });
    redeem(token);
  }, [token, navigate, redeem]);

  if (token || isPending || isSuccess) {
    return (
      <Doorway title="Sign in">
        <Loading text="Signing in…" />
      </Doorway>
    );
  }
  const problem = error?.message ?? (code && signInProblem(code));
  return (
    <Doorway title="Sign in">
      {problem && <Notice tone="bad" role="alert" title={problem} />}
      <GitHubSignIn query={{ next }} />
      <p className="border-t pt-4 text-muted">
        If you run this gateway, it prints a one-time sign-in link when it starts.{" "}
        <code className="whitespace-nowrap">hookrail login-link</code> makes another; on AWS, add{" "}
        <code className="whitespace-nowrap">--stack</code>.
      </p>
    </Doorway>
  );
}

export function GitHubSignIn({ query, label = "Sign in with GitHub" }: { query: Query; label?: string }): ReactNode {
  const methods = useQuery({ queryKey: ["sign_in"], queryFn: () => unscoped.get<SignInReply>("/sign_in") });
  return (
    <Loaded query={methods}>
      {({ sign_in: { github } }) =>
        github ? (
          <a href={`/auth/github${queryString(query)}`} className={buttonStyle("primary")}>
            {label}
          </a>
        ) : (
          <p className="text-muted">{signInProblem("github_not_configured")}</p>
        )
      }
    </Loaded>
  );
}
