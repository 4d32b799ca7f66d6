/** The fields that say how an HTTP destination is reached: `auth`, `tls` and `forward_path`. */
import { z } from "zod";
import { clearable, line, Time, TOO_LONG, Url } from "../http/schema.ts";

const Token = z
  .string()
  .trim()
  .min(1)
  .max(8192, TOO_LONG)
  .overwrite((token) => token.replace(/^bearer\s+/i, ""))
  .regex(/^[!-~]*$/, "must be ASCII, without spaces or line breaks");

/** A space can be part of a password. The line end that a file or a paste adds cannot. */
const Password = z
  .string()
  .max(2048, TOO_LONG)
  .overwrite((password) => password.replace(/[\r\n]+$/, ""))
  .refine((text) => !/\p{Cc}/u.test(text) && text.isWellFormed(), "must be one line, without control characters");

const Scope = z
  .string()
  .max(2048, TOO_LONG)
  .overwrite((scopes) => scopes.trim().replace(/\s+/g, " "))
  .pipe(line(2048));

function awsName(example: string): z.ZodString {
  return line(64)
    .toLowerCase()
    .regex(/^[a-z\d][a-z\d-]*$/, `must be a name such as ${example}`);
}

const Schemes = z.discriminatedUnion(
  "type",
  [
    z.strictObject({ type: z.literal("bearer"), token: Token.optional() }),
    z.strictObject({
      type: z.literal("basic"),
      username: line(2048).refine((name) => !name.includes(":"), "must not contain a colon, which would end the name"),
      password: Password.optional(),
    }),
    z.strictObject({
      type: z.literal("oauth2"),
      token_url: Url,
      client_id: line(2048),
      client_secret: line(4096).optional(),
      scope: clearable(Scope),
      audience: clearable(line(2048)),
    }),
    z.strictObject({ type: z.literal("aws_sigv4"), service: awsName("execute-api"), region: awsName("eu-west-1") }),
  ],
  { error: ({ code }) => (code === "invalid_union" ? "must be one of: bearer, basic, oauth2, aws_sigv4" : undefined) },
);

export const AuthInput: z.ZodType<z.output<typeof Schemes>, z.input<typeof Schemes>> = z.preprocess((auth) => {
  const type = (auth as { type?: unknown } | undefined)?.type;
  return typeof type === "string" ? { ...(auth as object), type: type.trim().toLowerCase() } : auth;
}, Schemes) as never;

/** Roomier than what is stored, since comments and indentation are dropped. */
const Pem = clearable(z.string().max(65_536));

export const TlsInput = z.strictObject({
  ca: Pem,
  cert: Pem,
  key: Pem,
});

export const httpInput = {
  auth: AuthInput.nullable().optional(),
  tls: TlsInput.nullable().optional(),
  forward_path: z.boolean().nullable().optional(),
};

const [text, optionalText] = [z.string(), z.string().nullable()];

export const httpOutput = {
  auth: z
    .discriminatedUnion("type", [
      z.object({ type: z.literal("bearer"), token: text }),
      z.object({ type: z.literal("basic"), username: text, password: text }),
      z.object({
        type: z.literal("oauth2"),
        token_url: text,
        client_id: text,
        client_secret: text,
        scope: optionalText,
        audience: optionalText,
      }),
      z.object({ type: z.literal("aws_sigv4"), service: text, region: text }),
    ])
    .nullable(),
  tls: z.object({ ca: optionalText, cert: optionalText, key: optionalText }).nullable(),
  tls_certificates: z.array(z.object({ field: z.enum(["ca", "cert"]), subject: text, expires_at: Time })),
  forward_path: z.boolean(),
};

export type Given = z.output<z.ZodObject<typeof httpInput>>;
export type Shown = z.output<z.ZodObject<typeof httpOutput>>;
