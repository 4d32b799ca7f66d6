import { METHODS, type Operator } from "../../../core/events/rules/language.ts";
import { MAX_READ_BYTES } from "../../../core/events/rules/matcher.ts";
import { MAX_FIELDS } from "../../../core/message/formats/limits.ts";
import { MAX_INFLATED_BYTES } from "../../../core/message/inflate.ts";
import { MAX_ELEMENTS } from "../../../core/message/select.ts";
import { SCAN_LIMIT } from "../../previews/rule-preview.ts";
import { RulePreviewReply, RulePreviewRequest } from "../../previews/rule-schema.ts";
import { MAX_CHARACTERS, MAX_PATTERN_SIZE } from "../../rules/operands.ts";
import { MAX_RULE_BYTES, MAX_RULE_DEPTH, RuleInput, ShownRule } from "../../rules/schema.ts";
import { codes, count, size, type Topic, values } from "../topic.ts";

const OPERATORS = values<Operator>(
  `A plain value is compared as text, so \`7\`, \`true\` and \`null\` match their own spelling. Otherwise a value is an
    object of operators, which must all hold:`,
  {
    $eq: "It equals the operand.",
    $neq: "It differs from the operand.",
    $gt: "It is above the operand.",
    $gte: "It is at least the operand.",
    $lt: "It is below the operand.",
    $lte: "It is at most the operand.",
    $in: "It is one of a list.",
    $nin: "It is none of a list.",
    $contains: "It is a list with that item, or text with that part.",
    $startsWith: "It starts with the text.",
    $endsWith: "It ends with the text.",
    $regex: "It has a match for a pattern in RE2 syntax. Anchor it with `^` and `$`, and ignore case with `(?i)`.",
    $exist: "With true it is there, even if null. With false it is absent.",
  },
);

export const rules: Topic = {
  title: "Rules",
  about: `A rule chooses events by their path, method, headers, query and body. It is a connection's \`routing_rule\`,
    or the filter \`rule\` of a search.

    A **body path** names a value in a body, in a rule and in dedupe, ordering and search keys:

    - \`data.object.id\` is a member of a member. Letter case counts.
    - \`commits.0.id\` is in the first element of a list, and \`commits.*.id\` in any element.
    - \`fields["System.State"]\` is a member whose name holds a dot. Spellings such as \`$.commits[0].id\` are taken
      too.
    - In a form, \`data[email]\` is \`data.email\`, and a repeated name is a list. A form whose only field is
      \`payload\` reads as the JSON in it.
    - In XML, \`Envelope.Body.order.@id\` is an attribute. Namespace prefixes are dropped, and \`#text\` is the text
      beside child elements.
    - In forms and XML, a single value also answers to \`*\` and \`0\`, so one path serves whether a name comes once or
      twice.

    A body is first decompressed as \`Content-Encoding\` says: \`gzip\`, \`deflate\`, \`br\` or \`zstd\`. Its charset
    comes from a BOM, else \`Content-Type\`, else an XML declaration, and is otherwise UTF-8. JSON and XML are
    recognised by their content, and forms by their \`Content-Type\`. No DTD is read, and numbers keep their digits.

    A body has no fields if it inflates past ${size(MAX_INFLATED_BYTES)}, nests too deeply, or is a form or XML with
    more than ${count(MAX_FIELDS)} of them. It is still stored and forwarded. One path looks at ${count(MAX_ELEMENTS)}
    list elements at most.`,
  operations: {
    "POST /sources/{id}/rule_preview": `It runs the real routing code, and saves and sends nothing. It looks for the
      source's events among the project's latest ${count(SCAN_LIMIT)}.`,
  },
  schemas: [
    {
      of: [ShownRule, RuleInput],
      about: `An event matches a rule if it meets all of its criteria. ${OPERATORS}

        The operand decides how to compare. A number compares as an exact decimal, also with text such as \`"100.00"\`.
        Text compares character by character, in Unicode NFC.

        An absent value meets only \`"$exist": false\`, so use \`$not\` for "absent or different". Of several values, as
        under a \`*\`, one must meet all the operators. What cannot be read, such as a body without fields, matches
        neither a criterion nor its \`$not\`.

        A rule takes up to ${size(MAX_RULE_BYTES)} and ${MAX_RULE_DEPTH} levels, a text ${count(MAX_CHARACTERS)}
        characters, and a pattern ${count(MAX_PATTERN_SIZE)} RE2 instructions. It reads at most ${size(MAX_READ_BYTES)}
        of an event, counting a value once for each operator or instruction. Blank values, empty inner rules and bounds
        that nothing can meet are refused. To match empty text, use \`{"$regex": "^$"}\`.`,
      fields: {
        path: `A pattern for the decoded path after the source's URL, without the query. \`*\` is any characters,
          slashes included, and \`%2A\` is a star itself.`,
        http_method: `One of ${codes(METHODS)}, in any letter case. \`ANY\` takes all.`,
        headers: `The value or the operators for each header, by its name in any letter case. A credential cannot be
          named, because it is redacted before rules run.`,
        query: "The value or the operators for each decoded query parameter, by its name.",
        body: "The value or the operators for each body path, as the source's `body_format` reads the body.",
        $and: "Rules of the same form, which must all match.",
        $or: "Rules of the same form, of which at least one must match.",
        $not: "A rule of the same form, which must not match.",
      },
    },
    {
      of: [RulePreviewRequest],
      fields: {
        routing_rule: "The `Rule` to try.",
        event_types: "The event types to try, as a connection would have them.",
        tenant: "The connection's tenant, or null for one that has none. If it is left out, tenants are not compared.",
      },
    },
    {
      of: [RulePreviewReply],
      fields: {
        events: "The events that were tried, newest first.",
        "events.matches": "Whether the connection would get it.",
        "events.reason": "Why not, in the words that the event would have under `skipped`.",
        "events.type": "The event's type, if it has one.",
        truncated: "True if the search stopped early, in a long log or among huge bodies, so the source may have more.",
      },
    },
  ],
};
