import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** The one way that bytes become text: as UTF-8, or as a byte order mark says. A byte that fits neither becomes U+FFFD. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes);
