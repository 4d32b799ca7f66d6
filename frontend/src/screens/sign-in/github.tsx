import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queryString, unscoped } from "../../api/client.ts";
import { buttonStyle } from "../../ui/button.tsx";
import { Loaded } from "../../ui/states.tsx";
import { rememberIntent, type SignInIntent } from "../../workspace/sign-in-memory.ts";
import { signInProblem } from "./problems.ts";

export const LINKING: SignInIntent = { link: "1", next: "/organisation" };

export function GitHubSignIn({ intent }: { intent: SignInIntent }): ReactNode {
  const methods = useQuery({ queryKey: ["sign_in"], queryFn: () => unscoped.get("/sign_in") });
  return (
    <Loaded query={methods}>
      {({ sign_in: { github } }) =>
        github ? (
          <a
            href={`/auth/github${queryString(intent)}`}
            className={buttonStyle("primary")}
            onClick={() => rememberIntent(intent)}
          >
            {intent.link ? "Link your GitHub account" : "Sign in with GitHub"}
          </a>
        ) : (
          <p className="text-muted">{signInProblem("github_not_configured")}</p>
        )
      }
    </Loaded>
  );
}
