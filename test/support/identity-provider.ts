// A real OpenID Connect provider on loopback, and a browser that is only a cookie jar.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const CLIENT = { client_id: "sluice", client_secret: "a secret: with+odd/characters" };
const FORM = `<!doctype html><link rel="icon" href="data:,"><form method="post"><input name="subject" aria-label="User"><button>Log in</button></form>`;

/** `people` has the claims of each subject. Call `serve` once the Worker's URL is known. */
export async function startProvider() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const self = {
    issuer,
    env: {
      SLUICE_OIDC_ISSUER: issuer,
      SLUICE_OIDC_CLIENT_ID: CLIENT.client_id,
      SLUICE_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    },
    people: new Map(),
    refreshTokens: [],
    /** A path that answers 503. */
    broken: undefined,
    givesRefreshTokens: true,
    stop: () => server.close().closeAllConnections(),
    serve,
  };

  function serve(workerUrl) {
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
    const redirect_uris = [`${workerUrl}/console/sign-in/callback`];
    const lifetimes = ["AccessToken", "Grant", "IdToken", "Interaction", "RefreshToken", "Session"];
    const provider = new Provider(issuer, {
      clients: [{ ...CLIENT, redirect_uris, grant_types: ["authorization_code", "refresh_token"] }],
      jwks: { keys: [key] },
      cookies: { keys: ["test"] },
      claims: { email: ["email", "email_verified"], profile: ["preferred_username"], groups: ["groups"] },
      // Its own pages load a font from the internet.
      features: { devInteractions: { enabled: false } },
      renderError: (context, { error }) => Object.assign(context, { body: error }),
      pkce: { required: () => true },
      rotateRefreshToken: true,
      issueRefreshToken: (_context, _client, code) => self.givesRefreshTokens && code.scopes.has("offline_access"),
      ttl: Object.fromEntries(lifetimes.map((name) => [name, 3600])),
      findAccount: (_, sub) =>
        self.people.has(sub) ? { accountId: sub, claims: () => ({ sub, ...self.people.get(sub) }) } : undefined,
    });
    provider.on("refresh_token.saved", ({ jti }) => self.refreshTokens.push(jti));
    const answer = provider.callback();
    server.on("request", async (request, response) => {
      if (self.broken && request.url.startsWith(self.broken)) return response.writeHead(503).end("Down");
      if (!request.url.startsWith("/interaction/")) return answer(request, response);
      if (request.method === "GET") return response.writeHead(200, { "Content-Type": "text/html" }).end(FORM);
      const accountId = new URLSearchParams(await text(request)).get("subject");
      if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
      const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      await provider.interactionFinished(request, response, result);
    });
  }
  return self;
}

/** It logs in as `subject` wherever the provider asks, and stops before an address that has `stopAt` in it. */
export function visitor(subject) {
  const cookies = new Map();
  async function visit(address, { form, stopAt, headers } = {}) {
    const url = new URL(address);
    if (stopAt && url.href.includes(stopAt)) return { url };
    const response = await fetch(url, {
      redirect: "manual",
      headers: { Cookie: [...cookies.values()].join("; "), ...(form && { Origin: url.origin }), ...headers },
      ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
    for (const [pair] of response.headers.getSetCookie().map((cookie) => cookie.split(";")))
      cookies.set(pair.split("=")[0], pair);
    const page = { url, status: response.status, text: await response.text() };
    const next = response.headers.get("Location") ?? response.headers.get("Refresh")?.replace("0; url=", "");
    if (next) return visit(new URL(next, url), { stopAt });
    return url.pathname.startsWith("/interaction/") && !form ? visit(url, { form: { subject }, stopAt }) : page;
  }
  return { visit, cookies };
}
