import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

/** Encrypts refresh tokens under a key that is not in the database. Each opens only for the account that it is of. */
export class Seal {
  readonly #key: Uint8Array;

  constructor(secret: string) {
    this.#key = new Uint8Array(hkdfSync("sha256", `sluice:${secret.trim()}`, "sign-in", "refresh tokens", 32));
  }

  close(text: string, account: string): string {
    const iv = randomBytes(12);
    const cipher = createCipheriv("aes-256-gcm", this.#key, iv).setAAD(Buffer.from(account));
    const body = Buffer.concat([cipher.update(Buffer.from(text)), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), body]).toString("base64");
  }

  /** Nothing if the secret has changed since. */
  open(sealed: string, account: string): string | undefined {
    const bytes = Buffer.from(sealed, "base64");
    try {
      const cipher = createDecipheriv("aes-256-gcm", this.#key, bytes.subarray(0, 12));
      cipher.setAAD(Buffer.from(account));
      cipher.setAuthTag(bytes.subarray(12, 28));
      return Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]).toString();
    } catch {
      return undefined;
    }
  }
}
