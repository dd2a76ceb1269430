import pRetry from "p-retry";
import { isPassingR2Fault } from "../cloudflare.ts";

/** The second retry comes over a second after the first try, and R2 takes one write to a key each second. */
const withRetries = <T>(call: () => Promise<T>): Promise<T> =>
  pRetry(call, { retries: 2, minTimeout: 250, factor: 4, shouldRetry: ({ error }) => isPassingR2Fault(error) });

/** R2, with the retries that it asks for. What is put is a `Blob`, since a stream cannot be sent twice. */
export const retrying = (bucket: R2Bucket) => ({
  head: (key: string) => withRetries(() => bucket.head(key)),
  get: (key: string) => withRetries(() => bucket.get(key)),
  put: (key: string, value: Blob) => withRetries(() => bucket.put(key, value)),
  list: (options: R2ListOptions) => withRetries(() => bucket.list(options)),
  delete: (keys: string[]) => withRetries(() => bucket.delete(keys)),
});

export type Bucket = ReturnType<typeof retrying>;
