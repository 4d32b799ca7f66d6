/** Aborts on Ctrl-C, on a request to terminate, or when the terminal closes. The command then winds down itself. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  // npm passes on the Ctrl-C that the terminal has already sent us, so a second signal is not impatience.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => controller.abort());
  return controller.signal;
}
