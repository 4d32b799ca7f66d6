/** A destination's `tls`: checked and tidied on the way in, and without its key on the way out. */
import { createSecureContext } from "node:tls";
import type { z } from "zod";
import type { Tls } from "../../core/http/tls.ts";
import { REDACTED } from "../../core/message/headers.ts";
import { isoTime } from "../../core/platform/clock.ts";
import { invalid } from "../../core/platform/refusal.ts";
import type * as Schema from "./http-schema.ts";
import { readCertificates, readPrivateKey } from "./pem.ts";

/** Every attempt reads the destination's item, and pays for each 4 KB of it. */
export const MAX_STORED_BYTES = 32 * 1024;

type Given = z.output<typeof Schema.TlsInput>;

export function readTls(given: Given, stored: Tls | undefined, now: number): Tls | undefined {
  const tls = {
    ca: given.ca ? readCertificates("tls.ca", given.ca).join("") : undefined,
    ...clientCertificate(given, stored, now),
  };
  const size = Object.values(tls).join("").length;
  if (size > MAX_STORED_BYTES) {
    throw invalid("tls", `must be at most ${MAX_STORED_BYTES} bytes; give only the authorities that this server needs`);
  }
  try {
    // OpenSSL parses more than it will use, such as a key that is too short.
    createSecureContext(tls);
  } catch (error) {
    throw invalid("tls.cert", `cannot be used for TLS (${(error as { reason?: string }).reason ?? "no reason given"})`);
  }
  return size > 0 ? tls : undefined;
}

function clientCertificate({ cert, key }: Given, stored: Tls | undefined, now: number): Pick<Tls, "cert" | "key"> {
  if (!cert && !key) return {};
  if (!cert) throw invalid("tls.cert", "is required with a key");
  const chain = readCertificates("tls.cert", cert);
  const keyText = key === undefined || key?.trim() === REDACTED ? stored?.key : key;
  if (!keyText) throw invalid("tls.key", key ? "is the mask, but no key is stored" : "is required with a certificate");
  const privateKey = readPrivateKey("tls.key", keyText);

  // TLS wants the key's own certificate first, and bundles come in either order.
  const own = chain.find((each) => each.checkPrivateKey(privateKey));
  if (!own) throw invalid("tls.key", "does not fit the certificate");
  const ordered = [own, ...chain.filter((each) => each !== own)].join("");
  // One that has expired since it was saved must not block other changes.
  if (own.validToDate.getTime() < now && ordered !== stored?.cert) {
    throw invalid("tls.cert", `has expired, at ${own.validToDate.toISOString()}`);
  }
  return { cert: ordered, key: privateKey.export({ type: "pkcs8", format: "pem" }).toString() };
}

export function presentTls(tls: Tls | undefined): Pick<Schema.Shown, "tls" | "tls_certificates"> {
  const describe = (field: "ca" | "cert"): Schema.Shown["tls_certificates"] =>
    (tls?.[field] ? readCertificates(field, tls[field]) : []).map(({ subject, validToDate }) => ({
      field,
      // A certificate that names its holder only in an extension has no subject.
      subject: subject?.replaceAll("\n", ", ") ?? "",
      expires_at: isoTime(validToDate.getTime()),
    }));
  return {
    tls: tls ? { ca: tls.ca ?? null, cert: tls.cert ?? null, key: tls.key ? REDACTED : null } : null,
    tls_certificates: [...describe("ca"), ...describe("cert")],
  };
}
