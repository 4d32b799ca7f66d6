export const ERROR_CODES = [
  "http_error",
  "timeout",
  "dns_lookup_failed",
  "connection_failed",
  "tls_failed",
  "blocked_address",
  "transformation_failed",
  "refetch_failed",
  "auth_failed",
  "aws_error",
  "too_large",
] as const;
type ErrorCode = (typeof ERROR_CODES)[number];

/** A destination's failure: an outcome to record, never an exception. */
export interface Failure {
  code: ErrorCode;
  message: string;
}
