import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { hookrail } from "./in-process.ts";
import { mockStack } from "./stack.ts";

const STACK = ["--stack", "Hookrail", "--region", "us-east-1"];

const failure = (name: string, message: string) => Object.assign(new Error(message), { name });

test("with --stack, a key and a link are minted in the stack's table with the operator's credentials", async () => {
  const gateway = await startGateway();
  mockStack({ ...gateway.host.runtime.settings, appUrl: "https://app.example.com" });
  const { accessKeyId, endpoints } = gateway.host.services.access;
  const env = {
    AWS_PROFILE: undefined,
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: "local",
    AWS_ENDPOINT_URL: endpoints.secretsmanager,
    AWS_ENDPOINT_URL_DYNAMODB: endpoints.dynamodb,
  };

  const key = await hookrail(["api-key", ...STACK], env);
  expect((await gateway.as({ authorization: `Bearer ${key.stdout}` }).call("GET", "/sources")).status).toBe(200);

  const [page, token] = (await hookrail(["login-link", ...STACK], env)).stdout.split("#token=");
  expect(page).toBe("https://app.example.com/login");
  expect((await gateway.as({}).call("POST", "/session", { token })).status).toBe(201);

  const stranger = await hookrail(["login-link", ...STACK, "--email", "nobody@example.com"], env);
  expect(stranger).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("No member has the email") });
  const denied = await hookrail(["api-key", ...STACK], { ...env, AWS_ACCESS_KEY_ID: "other" });
  expect(denied).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("permissions") });
});

test.for([
  ["cloudFormation", failure("ValidationError", "Stack with id Hookrail does not exist"), "Check the name, the region"],
  ["cloudFormation", failure("ExpiredToken", "The security token is expired"), "Sign in to AWS"],
  ["cloudFormation", failure("CredentialsProviderError", "Could not load credentials"), "Sign in to AWS"],
  ["cloudFormation", failure("Error", "Region is missing"), "Pass --region"],
  ["cloudFormation", { Stacks: [{}] }, "is not a Hookrail stack"],
  ["lambda", failure("AccessDeniedException", "not authorized to perform: lambda:Get"), "permissions"],
  ["lambda", { Environment: { Error: { Message: "KMS access was denied" } } }, "KMS access was denied"],
])("when %s answers %o, one line says what to do", async ([service, reply, advice]) => {
  const calls = mockStack({})[service].reset().onAnyCommand();
  if (reply instanceof Error) calls.rejects(reply);
  else calls.resolves(reply);
  const { code, stdout, stderr } = await hookrail(["api-key", ...STACK]);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(new RegExp(`^hookrail: .*${advice}.*$`));
});
