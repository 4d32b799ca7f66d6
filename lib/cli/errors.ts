export const EXIT = { failed: 1, usage: 2, unreachable: 3 } as const;

/** A reason to stop that the person at the terminal can act on. Its message is all that they see. */
export class CommandError extends Error {
  readonly code: keyof typeof EXIT;

  constructor(code: keyof typeof EXIT, message: string) {
    super(message);
    this.code = code;
  }
}

/** The system's name for a network failure, which `fetch` hides in a cause. */
export function networkReason(error: unknown): string {
  const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return typeof code === "string" ? code : message;
}
