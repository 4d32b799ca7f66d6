import { MAX_RETRY_AFTER } from "../../../core/config/retry-policy.ts";
import { REDACTED } from "../../../core/message/headers.ts";
import { SIGNING_SERVICES } from "../../../core/transports/aws/policy.ts";
import { AuthInput, TlsInput } from "../../destinations/http-schema.ts";
import { DEFAULT_TIMEOUT_SECONDS, MAX_PER_SECOND } from "../../destinations/input.ts";
import { MAX_RETIRED } from "../../destinations/rotation.ts";
import * as Schema from "../../destinations/schema.ts";
import { MAX_STORED_BYTES } from "../../destinations/tls.ts";
import { MAX_HEADER_BYTES } from "../../http/schema.ts";
import { CONFIGURATION_KEY, LOOK_UP } from "../conventions.ts";
import { codes, duration, size, type Topic, values } from "../topic.ts";

const KEPT = `It reads as \`${REDACTED}\`. Send that back, or leave the field out, to keep it.`;

const AUTH = {
  type: values("The kind of login.", {
    bearer: "Sends `token` as `Authorization: Bearer …`.",
    basic: "Sends `username` and `password` as `Authorization: Basic …`, in UTF-8.",
    oauth2: `Gets a bearer token by the client credentials grant, and keeps it until shortly before it expires. After a
      401 it gets a new one and sends once more, within the same attempt.`,
    aws_sigv4: `Signs with AWS Signature Version 4, using the destination's \`aws\`. The sender's \`X-Amz-*\` headers
      are dropped, except \`X-Amz-Sns-*\`.`,
  }),
  token: `For \`bearer\`. ${KEPT}`,
  username: "For `basic`, without a colon. It is masked for viewers, and for everyone if the password is empty.",
  password: `For \`basic\`. It may be empty. ${KEPT}`,
  token_url: `For \`oauth2\`: where tokens come from. It must be an allowed address, like \`url\`. Viewers see only its
    origin.`,
  client_id: "For `oauth2`: the id by which the token server knows this client.",
  client_secret: `For \`oauth2\`. It is sent in a Basic header, or in the body if the server refuses that. ${KEPT} A new
    \`token_url\` needs it again.`,
  scope: "For `oauth2`: the scopes to ask for, separated by spaces.",
  audience: "For `oauth2`: the API that the token is for, if the server wants to be told.",
  service: `For \`aws_sigv4\`. Access keys can sign for any service, and a role for ${codes(SIGNING_SERVICES)}.`,
  region: "For `aws_sigv4`: the region to sign for, such as `eu-west-1`.",
};

const TLS = {
  ca: `What to trust in place of the public authorities: roots, intermediates, or the server's own certificate. The
    server's name is always checked.`,
  cert: `The client's certificate with its chain, for mutual TLS. An OAuth \`token_url\` gets it too. An expired one is
    refused.`,
  key: `The private key of \`cert\`, without a passphrase. One file with both fits either field. ${KEPT}`,
};

export const destinations: Topic = {
  title: "Destinations",
  about: `A destination is where events go: a URL, an AWS resource, or a listener on a developer's machine. A setting
    that does not apply to the destination's \`type\` is refused by name.`,
  operations: {
    "GET /destinations":
      "Gives the project's destinations, oldest first, with those of tenants' endpoints and of listeners.",
    "POST /destinations": `Give a \`name\`, and a \`url\` or an \`arn\`. The reply holds the \`signing_secret\`, with
      which the receiver checks that a request is from this gateway.`,
    "GET /destinations/{id}": "Gives its settings, with its secrets masked.",
    "PATCH /destinations/{id}": `The \`url\` or \`arn\` never changes. To move, create another destination and give the
      connection its id as \`destination_id\`.`,
    "DELETE /destinations/{id}":
      "Its unfinished deliveries are cancelled. A request that is already being sent completes.",
    "DELETE /destinations/{id}/hold": `Use it when a receiver has asked for a long wait by mistake, which shows as
      \`held_until\`. It also succeeds if there is no hold.`,
    "GET /destinations/{id}/secret": "Each read is recorded in the audit log.",
    "POST /destinations/{id}/secret/rotation": `\`X-Hookrail-Signature\` uses the new secret at once. During the grace
      time, \`webhook-signature\` also carries a signature for each old secret. A rotation is refused if more than
      ${MAX_RETIRED} old secrets would then be signing.`,
  },
  schemas: [
    {
      of: [Schema.Destination, Schema.DestinationCreate, Schema.DestinationUpdate],
      about: "Where events are sent, and how.",
      fields: {
        name: "What it is called in the app and in alerts.",
        key: CONFIGURATION_KEY,
        type: `Follows from its address: \`http\` for a URL, \`sqs\`, \`sns\`, \`eventbridge\`, \`lambda\`, \`kinesis\`
          or \`s3\` for an ARN, and \`listener\` for one that \`hookrail listen\` made.`,
        url: `Where requests are sent. Give this or \`arn\`. It never changes. It must be HTTP or HTTPS, and lead to a
          public address or to a range that the operator allows. A login in it is sent as Basic authentication.`,
        arn: `An SQS queue, SNS topic, EventBridge bus, Lambda function, Kinesis stream or S3 bucket, in place of
          \`url\`. A function may have an alias, and a bucket a folder. It never changes.`,
        aws: `How to sign in to AWS, for an \`arn\` or for \`aws_sigv4\`: a role or access keys. Without it, the
          operator must have granted the \`arn\` to the project.`,
        auth: `A login for an HTTP receiver. It is refused beside an \`Authorization\` in \`headers\` or a login in the
          URL, and replaces one that a transform sets. If no token or AWS session can be had, the attempt fails with
          \`auth_failed\`.`,
        tls: `A private certificate authority, a client certificate or both, for an \`https\` URL. They are in PEM, and
          take up to ${size(MAX_STORED_BYTES)} together.`,
        tls_certificates: "The certificates in `tls`.",
        "tls_certificates.field": "Whether it is in `ca` or in `cert`.",
        "tls_certificates.expires_at": "When it expires. No alert warns of that.",
        "tls_certificates.subject": "Whom the certificate names.",
        forward_path: `True appends whatever followed the source's URL to this one. Path segments that could be read as
          \`..\` are dropped, and so are parameters that could pass for this URL's own. Whoever can send to the source
          then chooses among the paths under this URL. It needs the format \`raw\`, and is false by default.`,
        headers: `Headers that are added to every request, over the sender's and a transform's, up to
          ${size(MAX_HEADER_BYTES)}. Values read as \`${REDACTED}\`, and sending that back keeps one. Among AWS targets,
          only Lambda takes them.`,
        timeout_seconds: `How long a whole attempt may take, with its refetch and its login. ${DEFAULT_TIMEOUT_SECONDS}
          by default.`,
        rate_limit: `The most requests in each \`rate_limit_period\`, and at most ${MAX_PER_SECOND} if that is a second.
          All of the destination's connections share it, with their retries and replays. The rest wait, oldest first,
          and use no attempt. There is no limit by default.`,
        rate_limit_period: "Whether `rate_limit` is for each `second` (the default) or each `minute` of the clock.",
        max_concurrency: `The most requests open at once, over all of the destination's connections. The rest wait, as
          for \`rate_limit\`. A request that a crash cut off keeps its place until shortly after its timeout. Without
          this limit, a slow receiver can get some hundreds at once.`,
        held_until: `Set while nothing is sent to it, because it answered 429 or 503 with \`Retry-After\`. Such a hold
          lasts ${duration(MAX_RETRY_AFTER)} at most, and uses no attempts. \`DELETE /destinations/{id}/hold\` ends
          it.`,
        format: values(
          `What is sent. A chat format posts a short summary of the event, with a link to it in the app, unless the
            connection has a transform. The summary leaves out headers and credentials, and its text cannot format the
            message or mention anyone. By default the format is detected from the URL.`,
          {
            raw: "The event as it arrived. Any URL that is not a known chat service's gets this.",
            slack: `JSON with \`text\` and plain-text \`blocks\`, for \`hooks.slack.com/services/…\` or a Discord URL
              that ends in \`/slack\`.`,
            discord: `JSON with \`content\`, for \`discord.com/api/webhooks/…\`. The URL gets \`wait=true\` unless it
              has a \`wait\`, or Discord would report success for a message that it did not save.`,
            campfire: "HTML, for `…/rooms/<id>/<bot key>/messages`.",
            basecamp: "HTML in the form field `content`, for `…/integrations/<key>/buckets/<id>/chats/<id>/lines`.",
          },
        ),
        listener: "True if it belongs to `hookrail listen`.",
        signing_secret: `The secret that signs its deliveries: \`whsec_\` and 16 to 256 bytes in base64. One is made
          unless you give it, which you can do only on create. Later, rotate it.`,
      },
    },
    {
      of: [Schema.Destination],
      fields: {
        url: `Where requests are sent. Viewers see only its origin. It is empty for a listener, and null with an
          \`arn\`.`,
        signing_secret: "Only in the reply to a create. `GET /destinations/{id}/secret` shows it again.",
      },
    },
    { of: [AuthInput], fields: AUTH },
    { of: [Schema.Destination], within: "auth", fields: AUTH },
    { of: [TlsInput], fields: TLS },
    { of: [Schema.Destination], within: "tls", fields: TLS },
    { of: [Schema.DestinationQuery], fields: LOOK_UP },
    {
      of: [Schema.SecretRotation],
      fields: {
        signing_secret: "The new secret: `whsec_` and 16 to 256 bytes in base64. One is made unless you give it.",
        grace_seconds: "For how many seconds the old secrets also sign. Give 0 if one has leaked.",
      },
    },
    { of: [Schema.SecretReply], fields: { signing_secret: "The secret that signs its deliveries now." } },
  ],
};
