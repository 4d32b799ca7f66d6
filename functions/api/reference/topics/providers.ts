import { SECOND } from "../../../core/platform/clock.ts";
import { Provider } from "../../providers/schema.ts";
import { MAX_TOLERANCE } from "../../sources/checks.ts";
import { Source, SourceCreate, SourceUpdate } from "../../sources/schema.ts";
import { duration, type Topic, values } from "../topic.ts";

export const providers: Topic = {
  title: "Providers",
  about: `A preset knows how one provider signs its webhooks. It verifies each request, answers the provider's
    handshake, replies as the provider needs, and sets the event's type. For any other sender, use the preset \`token\`
    or \`basic\`, or leave \`provider\` out and describe a custom HMAC in the source's \`verification_…\` fields.`,
  operations: {
    "GET /providers": "Each entry says where to find the provider's secret, and which other settings its source needs.",
  },
  schemas: [
    {
      of: [Provider],
      about: "A provider preset.",
      fields: {
        id: "The value for a source's `provider`.",
        aliases: "Other names that `provider` takes for it.",
        batch_path: 'Set if the provider sends lists of events: where a source with `"split": {}` finds them.',
        secret_label: "What the provider calls the `verification_secret`.",
        secret_help: "Where to find that secret.",
        takes_secret:
          "False if it has no secret. Then `secret_label` and `secret_help` describe its first required setting.",
        required_settings: "Other fields of the source, without which it accepts nothing.",
        optional_settings: "Other fields of the source that this preset reads if they are set.",
        needs_handshake_token: "Whether its handshake needs a `verification_handshake_token`.",
        takes_header: "Whether it reads `verification_header` and `verification_signature_prefix`.",
        dedupe_key: "A safe value for the source's `dedupe.key`. Null if the provider sends no suitable id.",
        example_type: "An example of how its events' types are spelled. Null if they have none.",
        notes: "What to know before you use it, such as what the provider leaves unsigned.",
        tolerance_seconds: "The default of `verification_tolerance_seconds`. Null if the provider signs no time.",
      },
    },
    {
      of: [Source, SourceCreate, SourceUpdate],
      fields: {
        provider: `The \`id\` of a preset from \`GET /providers\`, such as \`stripe\`. Until the source also has its
          secret, it quarantines every request. Only \`null\` removes the provider.`,
        verification_enabled: "False if the source has neither a provider nor a secret, and so accepts every request.",
        verification_secret: `The secret or public key that requests are verified with. It is never shown again. Only
          \`null\` removes it: a blank is refused, so that an unset variable cannot open a source. So is a value that
          cannot be this provider's key.`,
        verification_secret_set: "Whether the source has a `verification_secret`.",
        verification_previous_secret: `A second secret that also verifies, for the time of a rotation. Set it to
          \`null\` once the provider uses the new one. It is never shown again.`,
        verification_previous_secret_set: "Whether the source has a `verification_previous_secret`.",
        verification_handshake_token:
          "The token that the provider's handshake must carry, such as Meta's verify token. It is never shown again.",
        verification_handshake_token_set: "Whether the source has a `verification_handshake_token`.",
        verification_header: `The header that holds the signature, which a custom HMAC needs. With the preset \`token\`,
          the header that holds the token, by default \`Authorization\`.`,
        verification_algorithm: "The hash of a custom HMAC: `sha256` (the default), `sha1` or `sha512`.",
        verification_encoding: "How a custom HMAC's signature is written: `hex` (the default) or `base64`.",
        verification_secret_encoding:
          "How a custom HMAC's secret is written: as `text` (the default), or as bytes in `base64` or `hex`.",
        verification_header_format: values("What a custom HMAC's header holds.", {
          value: "The signature alone. This is the default.",
          kv: "Pairs separated by commas, such as `t=1767225600,v1=5257a8…`.",
        }),
        verification_signature_prefix: `Text before a custom HMAC's signature, such as \`sha256=\`. With the preset
          \`token\`, the word before the token, by default \`Bearer\`, \`Token\` or none.`,
        verification_signature_key:
          "With the `kv` format, the name of the signature's pair, by default `v1`. If it repeats, any one may match.",
        verification_timestamp_key: "With the `kv` format, the name of the timestamp's pair.",
        verification_timestamp_header: `The header that holds a custom HMAC's timestamp: Unix time in seconds to
          nanoseconds, an ISO 8601 time or an HTTP date.`,
        verification_payload_template: `The text that a custom HMAC signs, by default \`{body}\`. It must hold
          \`{body}\` or \`{inflated_body}\`, and may hold \`{timestamp}\`, \`{url}\`, \`{method}\` and
          \`{header.Name}\`. A request is refused if a signed header holds \`"\`, \`{\` or \`<\`, since the start of a
          body could be hidden in it.`,
        verification_tolerance_seconds: `How many seconds the signed timestamp may be from the time of arrival, either
          way. By default a preset uses its own \`tolerance_seconds\`, and a custom HMAC's time is not checked. It may
          be up to ${duration(MAX_TOLERANCE * SECOND)}, or the preset's default if that is longer.`,
        verification_topic_arns:
          "For `aws_sns`: the topics that may send. A subscription to one of them is confirmed on arrival.",
        verification_webhook_id: "For `paypal`: the ID of the webhook, as PayPal's dashboard shows it.",
        verification_service_account: "For `google_pubsub`: the address of the push subscription's service account.",
        verification_audience: "For `google_pubsub`: the push subscription's audience. Null means the source's URL.",
        verification_client_id: "For `plaid`: the client id that goes with the secret.",
        verification_environment: "For `plaid`: whether its keys are fetched from `production` or from the `sandbox`.",
      },
    },
  ],
};
