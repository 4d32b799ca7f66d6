import { z } from "zod";
import { DESTINATION_TYPES, FORMATS } from "../../core/config/destination.ts";
import { keyInput, managementOutput } from "../configuration/management.ts";
import {
  choice,
  clearable,
  lookUp,
  Name,
  NextCursor,
  OwnHeaders,
  paging,
  TextMap,
  Time,
  Url,
  wholeNumber,
} from "../http/schema.ts";
import { Aws, AwsInput, TargetArn } from "./aws-schema.ts";
import { httpInput, httpOutput } from "./http-schema.ts";

const PERIODS = ["second", "minute"] as const;

const SigningSecret = z
  .string()
  .trim()
  .regex(
    /^whsec_(?=.{22,344}$)([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?$/,
    "must be whsec_ and then 16 to 256 bytes in base64",
  );

export const DestinationCreate = z.strictObject({
  name: Name,
  ...keyInput,
  url: clearable(Url),
  arn: clearable(TargetArn),
  aws: AwsInput.nullable().optional(),
  ...httpInput,
  headers: OwnHeaders.nullable().optional(),
  timeout_seconds: clearable(wholeNumber(1, 30)),
  rate_limit: clearable(wholeNumber(1, 6000)),
  rate_limit_period: clearable(choice(PERIODS)),
  max_concurrency: clearable(wholeNumber(1, 100)),
  format: clearable(choice(FORMATS)),
  signing_secret: SigningSecret.nullable().optional(),
});

export const DestinationUpdate = DestinationCreate.partial();

export const Destination = z.object({
  id: z.string(),
  ...managementOutput,
  name: z.string(),
  type: z.enum(DESTINATION_TYPES),
  url: z.string().nullable(),
  arn: z.string().nullable(),
  aws: Aws.nullable(),
  ...httpOutput,
  headers: TextMap,
  timeout_seconds: z.number(),
  rate_limit: z.number().nullable(),
  rate_limit_period: z.enum(PERIODS).nullable(),
  max_concurrency: z.number().nullable(),
  held_until: Time.nullable(),
  format: z.enum(FORMATS),
  listener: z.boolean(),
  signing_secret: z.string().optional(),
  created_at: Time,
  updated_at: Time,
});

export const DestinationReply = z.object({ destination: Destination });
export const DestinationQuery = z.strictObject({ ...lookUp("dst"), ...paging("dst") });
export const DestinationList = z.object({ destinations: z.array(Destination), next_cursor: NextCursor });
export const SecretRotation = z.strictObject({
  signing_secret: SigningSecret.nullable().optional(),
  grace_seconds: wholeNumber(0, 604_800).default(86_400),
});

export const SecretReply = z.object({ signing_secret: z.string() });
