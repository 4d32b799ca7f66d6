/**
 * Written from "Understanding the Outbound Messaging WSDL" in Salesforce's SOAP API Developer Guide.
 * Not confirmed by the provider: where the type is.
 */
import { sameSecret } from "../../platform/vault.ts";
import type { Failure, Pass, Preset, Scheme } from "../types.ts";
import { compact } from "./shared.ts";

const ORGANIZATION = /(<(?:\w{1,20}:)?OrganizationId>)(\w{0,18})/;

/** An id's longer form only adds a checksum. */
const ID_LENGTH = 15;

/**
 * Salesforce signs nothing, and an organisation's id is no secret. This keeps out another organisation's messages, such
 * as those of a sandbox that was copied with the URL. Only the ingest URL keeps out a forger.
 */
const organization: Scheme = {
  name: "OrganizationId",
  keyProblem: (secret) =>
    /^00D[A-Za-z\d]{12}([A-Za-z\d]{3})?$/.test(secret) ? undefined : "must be 15 or 18 characters, starting with 00D",

  check({ view }, secret): Pass | Failure {
    const given = ORGANIZATION.exec(view.text)?.[2];
    if (!given) return { stage: "absent", reason: "The OrganizationId is missing from the body." };
    return sameSecret(given.slice(0, ID_LENGTH), secret.slice(0, ID_LENGTH))
      ? {}
      : { stage: "mismatch", reason: "The OrganizationId does not match the source's." };
  },

  sign(request, secret) {
    const text = request.body.toString();
    if (!ORGANIZATION.test(text)) throw new Error("The body must be a SOAP message with an OrganizationId.");
    const headers = { ...request.headers, "content-type": "text/xml; charset=utf-8" };
    return { ...request, headers, body: Buffer.from(text.replace(ORGANIZATION, (_, tag) => tag + secret)) };
  },
};

function soap(name: string, content: string): string {
  const body = `<s:Body><${name} xmlns="http://soap.sforce.com/2005/09/outbound">${content}</${name}></s:Body>`;
  return `<?xml version="1.0" encoding="UTF-8"?><s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/">${body}</s:Envelope>`;
}

const NAMESPACES =
  'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:sf="urn:sobject.enterprise.soap.sforce.com"';

export const preset = (): Preset => ({
  name: "Salesforce (outbound messages)",
  secret: ["Organization ID", "In Setup, under Company Information. Salesforce signs nothing, so keep the URL secret."],
  schemes: [organization],
  credentialsInBody: /<(?:\w{1,20}:)?SessionId>([^<]{1,2000})</g,
  type: ({ view }) => /<sObject [^<>]{0,500}?type="\w+:([^"]{1,200})"/.exec(view.text)?.[1],
  reply: () => ({
    status: 200,
    headers: { "content-type": "text/xml; charset=utf-8" },
    body: soap("notificationsResponse", "<Ack>true</Ack>"),
  }),
  notes: [
    "Only the ingest URL keeps out a forger, because the organization ID is no secret and the client certificate " +
      "is not checked.",
    "A SessionId in the body reaches destinations, and editors can read it. Viewers see it masked.",
  ],
  sample: [
    "Opportunity",
    ({ type, id }) => {
      const idOf = (prefix: string): string => prefix + compact(id).slice(0, ID_LENGTH);
      const record = `<sObject xsi:type="sf:${type}" ${NAMESPACES}><sf:Id>${idOf("006")}</sf:Id></sObject>`;
      const notification = `<Notification><Id>${idOf("04l")}</Id>${record}</Notification>`;
      return { body: soap("notifications", `<OrganizationId></OrganizationId>${notification}`) };
    },
  ],
});
