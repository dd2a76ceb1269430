import * as oauth from "oauth4webapi";
import { SluiceError } from "../../shared/errors.ts";
import { type Claims, groupsIn, type Person, personOf } from "./claims.ts";
import { readSettings, type Settings, type SignInVariables } from "./settings.ts";

const TIMEOUT_MS = 4000;
const DISCOVERY_MS = 60 * 60_000;
const SCOPES = ["email", "profile", "offline_access"];
/** The errors that are about the person. Any other, such as an expired client secret, is an outage. */
const REFUSALS = ["invalid_grant", "access_denied", "interaction_required", "login_required", "consent_required"];

/** What ties the provider's answer to the browser that asked. */
export interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
}

export const newAttempt = (): Attempt => ({
  state: oauth.generateRandomState(),
  nonce: oauth.generateRandomNonce(),
  verifier: oauth.generateRandomCodeVerifier(),
});

/** The library's errors hold the whole reply, tokens included, so only a code or its own fixed words get past here. */
function explain(error: unknown): never {
  if (error instanceof SluiceError) throw error;
  const isAnswer = error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError;
  const code = isAnswer ? error.error.match(/^[a-z_]{1,40}$/)?.[0] : undefined;
  if (code && REFUSALS.includes(code))
    throw new SluiceError("unauthorized", `The identity provider refused the sign-in (${code}).`);
  const isFaulty = error instanceof oauth.OperationProcessingError || error instanceof oauth.UnsupportedOperationError;
  const isChallenge = error instanceof oauth.WWWAuthenticateChallengeError;
  const cause = code ?? (isFaulty ? error.message : isChallenge ? "it refused the Worker's credentials" : "no answer");
  throw new SluiceError(
    "no_provider",
    `The identity provider cannot be used: ${cause}. Try again later, or have an admin check the \`SLUICE_OIDC_\` settings.`,
  );
}

let discovered: { issuer: string; at: number; server: oauth.AuthorizationServer } | undefined;

/** The company's OpenID Connect provider. It throws `unauthorized` for a refusal, and `no_provider` for an outage. */
export class Provider {
  readonly settings: Settings;
  readonly #client: oauth.Client;

  constructor(settings: Settings) {
    this.settings = settings;
    this.#client = { client_id: settings.clientId };
  }

  get #options() {
    const isLoopback = this.settings.issuer.protocol === "http:";
    return { signal: AbortSignal.timeout(TIMEOUT_MS), [oauth.allowInsecureRequests]: isLoopback };
  }

  async #server(): Promise<oauth.AuthorizationServer> {
    const { issuer } = this.settings;
    if (discovered?.issuer === issuer.href && Date.now() - discovered.at < DISCOVERY_MS) return discovered.server;
    const server = await oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, this.#options));
    discovered = { issuer: issuer.href, at: Date.now(), server };
    return server;
  }

  /** In the body where that is offered, since providers disagree on how the header is escaped. */
  #credentials({ token_endpoint_auth_methods_supported: methods }: oauth.AuthorizationServer): oauth.ClientAuth {
    const { clientSecret } = this.settings;
    if (!clientSecret) return oauth.None();
    return (methods?.includes("client_secret_post") ? oauth.ClientSecretPost : oauth.ClientSecretBasic)(clientSecret);
  }

  /** Where to send the browser. */
  async start({ state, nonce, verifier }: Attempt, redirectUri: string): Promise<string> {
    const { authorization_endpoint: endpoint = "", scopes_supported: offered } = await this.#server().catch(explain);
    const { clientId, scopes, parameters } = this.settings;
    const wanted = scopes?.split(/[\s,]+/) ?? [...SCOPES, "groups"].filter((one) => (offered ?? SCOPES).includes(one));
    const url = URL.parse(endpoint);
    if (!url || !["https:", this.settings.issuer.protocol].includes(url.protocol))
      throw new SluiceError("no_provider", "The identity provider names no https page to sign in on.");
    const query = {
      ...Object.fromEntries(parameters),
      client_id: clientId,
      redirect_uri: redirectUri,
      response_type: "code",
      scope: [...new Set(["openid", ...wanted])].join(" "),
      state,
      nonce,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    };
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return url.href;
  }

  /** Providers differ in which claims they put in the ID token. UserInfo has the rest. */
  async #personIn(tokens: oauth.TokenEndpointResponse, subject: string): Promise<Person> {
    const { settings } = this;
    const server = await this.#server();
    const claims: Claims = oauth.getValidatedIdTokenClaims(tokens) ?? { sub: subject };
    if (claims.sub !== subject) throw new SluiceError("unauthorized", "The identity provider named someone else.");
    const hasGroups = settings.groups.size === 0 || groupsIn(claims, settings) !== undefined;
    const hasName = "email_verified" in claims || (settings.domains.size === 0 && "preferred_username" in claims);
    if ((hasGroups && hasName) || !server.userinfo_endpoint) return personOf(claims, settings);
    const response = await oauth.userInfoRequest(server, this.#client, tokens.access_token, this.#options);
    const info = await oauth.processUserInfoResponse(server, this.#client, subject, response);
    // An address and the word that it is verified must come from one place.
    const { email, email_verified } = "email_verified" in claims ? claims : info;
    return personOf({ ...info, ...claims, email, email_verified }, settings);
  }

  /** `callback` is the address that the browser came back to. */
  finish({ state, nonce, verifier }: Attempt, callback: URL): Promise<{ person: Person; refreshToken?: string }> {
    const exchange = async (server: oauth.AuthorizationServer) => {
      const response = await oauth.authorizationCodeGrantRequest(
        server,
        this.#client,
        this.#credentials(server),
        oauth.validateAuthResponse(server, this.#client, callback, state),
        callback.origin + callback.pathname,
        verifier,
        this.#options,
      );
      const expected = { expectedNonce: nonce, requireIdToken: true };
      const tokens = await oauth.processAuthorizationCodeResponse(server, this.#client, response, expected);
      const person = await this.#personIn(tokens, oauth.getValidatedIdTokenClaims(tokens)!.sub);
      return { person, refreshToken: tokens.refresh_token };
    };
    return this.#server().then(exchange).catch(explain);
  }

  /** `onRotated` runs as soon as there is a new refresh token, because the old one is spent even if the rest fails. */
  renew(refreshToken: string, subject: string, onRotated: (refreshToken: string) => void): Promise<Person> {
    const refresh = async (server: oauth.AuthorizationServer) => {
      const [client, credentials] = [this.#client, this.#credentials(server)];
      const response = await oauth.refreshTokenGrantRequest(server, client, credentials, refreshToken, this.#options);
      const tokens = await oauth.processRefreshTokenResponse(server, client, response);
      if (tokens.refresh_token && tokens.refresh_token !== refreshToken) onRotated(tokens.refresh_token);
      return this.#personIn(tokens, subject);
    };
    return this.#server().then(refresh).catch(explain);
  }
}

/** The provider, or what is wrong with its settings, or nothing if there are none. */
export type Configured = Provider | SluiceError | undefined;

export function providerOf(env: SignInVariables): Configured {
  const settings = readSettings(env);
  return !settings || settings instanceof SluiceError ? settings : new Provider(settings);
}

export function required(provider: Configured): Provider {
  if (provider instanceof Provider) return provider;
  throw provider ?? new SluiceError("not_found", "This Worker has no identity provider. Use a token.");
}
