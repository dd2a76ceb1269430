import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { fetchByProxy } from "../shim/lib/http.ts";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { startHost } from "./support/host.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { textOf } from "./support/model-mock.ts";
import { tree } from "./support/scratch.ts";
import { ADMIN, startTeam } from "./support/team.ts";

/** A reserved name, which only the proxy can find. */
const HOST = "worker.test";
const CREDENTIALS = `Basic ${btoa("me:p@ss")}`;

const join = (socket, port) => pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

let team, env, proxyHost;
const servers = [];
beforeAll(async () => {
  team = await startTeam();
  await team.publish({ "deploy/SKILL.md": skill("deploy", "Ships a release.", "Warm the canary.") });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(team.data, name));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${HOST} -addext subjectAltName=DNS:${HOST}`;
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const identity = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
  const front = createTlsServer(identity, (socket) => join(socket, new URL(team.url).port));
  const frontPort = await listen(front);

  const proxy = createServer((req, res) => {
    if (req.url === "http://files.test/moved") res.writeHead(302, { Location: "/file" }).end();
    else res.writeHead(req.url === "http://files.test/file" ? 200 : 502).end(req.headers.authorization ?? "anonymous");
  });
  proxy.on("connect", (req, socket) => {
    socket.on("error", () => {});
    if (req.url !== `${HOST}:443`) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    if (req.headers["proxy-authorization"] !== CREDENTIALS) return socket.end("HTTP/1.1 407 Who are you\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    join(socket, frontPort);
  });
  proxyHost = `127.0.0.1:${await listen(proxy)}`;
  servers.push(front, proxy);
  const login = { SLUICE_URL: `https://${HOST}`, SLUICE_TOKEN: ADMIN };
  env = { ...login, HTTPS_PROXY: `http://me:p%40ss@${proxyHost}`, NODE_EXTRA_CA_CERTS: cert };
});
afterAll(async () => {
  for (const server of servers) server.close();
  await team.stop();
});

test("the command and the hook reach a Worker that only the proxy can, and loopback goes direct", async () => {
  const home = tree({ "new/SKILL.md": skill("new", "Is sent as a form.") });
  const run = (args, more) => sluice(args, { home, env: { ...env, ...more } });
  const [published, hooked, direct, refused, untrusted] = await Promise.all([
    run(["publish", "new"]),
    hookSession({ env }).ask("$deploy"),
    run(["list"], { ...team.env, http_proxy: proxyHost }),
    run(["list"], { https_proxy: `me:wrong-password@${proxyHost}` }),
    run(["list"], { NODE_EXTRA_CA_CERTS: undefined }),
  ]);
  expect(published).toMatchObject({ code: 0, stdout: expect.stringContaining("1 new") });
  expect(hooked.context).toContain("Warm the canary.");
  expect(direct).toMatchObject({ code: 0, stdout: expect.stringContaining("deploy") });
  expect(refused).toMatchObject({ code: 4, stderr: expect.stringMatching(/proxy at 127.*407.*Check https_proxy/) });
  expect(refused.stderr).not.toContain("wrong-password");
  expect(untrusted.stderr).toContain("NODE_EXTRA_CA_CERTS");
});

test.each(["pi", "omp"])("so does the extension in %s", async (host) => {
  const session = await startHost({ host, root: tree(), extensions: [EXTENSION], env });
  onTestFinished(() => session.close());
  expect(textOf((await session.step("$deploy now")).requests[0])).toContain("Warm the canary.");
});

test("other services are reached likewise, and a redirect takes no header along", async () => {
  vi.stubEnv("http_proxy", proxyHost);
  vi.stubEnv("no_proxy", "none.test");
  const dispatcher = globalThis[Symbol.for("undici.globalDispatcher.1")];
  const headers = { Authorization: "key" };
  const ask = async (name, init) => {
    const response = await fetchByProxy(`http://files.test/${name}`, { headers, ...init });
    return `${response.status} ${await response.text()}`;
  };
  expect([await ask("file"), await ask("moved"), await ask("moved", { redirect: "manual" })]).toEqual([
    "200 key",
    "200 anonymous",
    "302 ",
  ]);
  expect(globalThis[Symbol.for("undici.globalDispatcher.1")]).toBe(dispatcher);
});
