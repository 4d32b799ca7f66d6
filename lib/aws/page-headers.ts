import { Duration } from "aws-cdk-lib";
import { type HeadersFrameOption, type HeadersReferrerPolicy, ResponseHeadersPolicy } from "aws-cdk-lib/aws-cloudfront";
import type { Construct } from "constructs";
import { SECURITY_HEADERS } from "../security-headers.ts";

/** CloudFront has a field for each of the well-known security headers, and refuses them as custom ones. */
export function newPageHeaders(scope: Construct, id: string, name: string): ResponseHeadersPolicy {
  const {
    "content-security-policy": contentSecurityPolicy,
    "x-content-type-options": _alwaysNosniff,
    "x-frame-options": frameOption,
    "referrer-policy": referrerPolicy,
    ...others
  } = SECURITY_HEADERS;
  const customHeaders = Object.entries<string>(others).map(([header, value]) => ({ header, value, override: true }));
  return new ResponseHeadersPolicy(scope, id, {
    responseHeadersPolicyName: name,
    securityHeadersBehavior: {
      contentSecurityPolicy: { contentSecurityPolicy, override: true },
      contentTypeOptions: { override: true },
      frameOptions: { frameOption: frameOption as HeadersFrameOption, override: true },
      referrerPolicy: { referrerPolicy: referrerPolicy as HeadersReferrerPolicy, override: true },
      strictTransportSecurity: { accessControlMaxAge: Duration.days(365), override: true },
    },
    customHeadersBehavior: customHeaders.length > 0 ? { customHeaders } : undefined,
  });
}
