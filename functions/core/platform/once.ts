/** Runs `load` on first use and keeps the result. A failure is not kept, so the next use tries again. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= load().catch((error: unknown) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}

/** Runs `load` once for each id, and keeps every result. Make one for a single request or page, not for an instance. */
export function oncePerId<T>(load: (id: string) => Promise<T>): (id: string) => Promise<T> {
  const loaded = new Map<string, Promise<T>>();
  return (id) => {
    const result = loaded.get(id) ?? load(id);
    loaded.set(id, result);
    return result;
  };
}
