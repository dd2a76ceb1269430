// Which way a request goes, by the variables that curl, git and npm read.
import { BlockList, isIP } from "node:net";

type Env = NodeJS.ProcessEnv;

export interface ProxyServer {
  url: URL;
  /** The variable that names it. */
  variable: string;
}

export const isLoopback = ({ hostname }: URL): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);

const bothCases = (...names: string[]): string[] => names.flatMap((name) => [name, name.toUpperCase()]);
const FOR_HTTP = bothCases("http_proxy", "all_proxy");
const FOR_HTTPS = [...bothCases("https_proxy"), ...FOR_HTTP];

export const hasProxy = (env: Env): boolean => FOR_HTTPS.some((name) => env[name]);

function isInRange(host: string, range: string): boolean {
  const [network = "", bits] = range.split("/");
  const family = isIP(network);
  if (!family || isIP(host) !== family || !(Number(bits) <= (family === 4 ? 32 : 128))) return false;
  const type = family === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(network, Number(bits), type);
  return list.check(host, type);
}

/** An entry of `NO_PROXY` is `*`, a domain with those under it, an address or a range, and may have a port. */
function isExempt({ hostname, port, protocol }: URL, entry: string): boolean {
  const host = hostname.replace(/^\[|[\].]$/g, "");
  if (entry === "*" || entry === host) return true;
  if (/\/\d+$/.test(entry)) return isInRange(host, entry);
  const [, name, only] = /^(?:\*?\.|\[)?(.+?)[\].]?(?::(\d+))?$/.exec(entry) ?? [];
  const isPort = !only || only === (port || (protocol === "https:" ? "443" : "80"));
  return name !== undefined && isPort && (host === name || host.endsWith(`.${name}`));
}

/** The proxy that a URL is reached through, if any. Throws if its variable holds no HTTP proxy. */
export function proxyFor(url: URL, env: Env): ProxyServer | undefined {
  const variable = (url.protocol === "https:" ? FOR_HTTPS : FOR_HTTP).find((name) => env[name]?.trim());
  if (!variable || isLoopback(url)) return undefined;
  const exempt = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,;]+/);
  if (exempt.some((entry) => isExempt(url, entry))) return undefined;

  const given = env[variable]!.trim();
  const proxy = URL.parse(given.includes("://") ? given : `http://${given}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return { url: proxy, variable };
  // It often holds a SOCKS proxy for the programs that can use one.
  if (/^all/i.test(variable)) return undefined;
  throw new ProxyError(`${variable} is not the URL of an http or https proxy. Correct it, or add the host to NO_PROXY`);
}

/** Its message names the fix, and never the proxy's password. */
export class ProxyError extends Error {}
