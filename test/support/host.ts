// Drives the real `pi` or `omp` in RPC mode against the model mock.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { prepareHost } from "./host-setup.ts";
import { startMock } from "./model-mock.ts";

/**
 * Starts one session. Takes prepareHost's options plus `script`, `timeoutMs` (per wait), `launcher` (argv to run it under) and
 * `onDialog(request)`, which returns `{ value }` or `{ confirmed }` (dialogs are cancelled otherwise).
 * Reusing a `root` gives warm caches, and `args: ["--continue"]` resumes.
 */
export async function startHost({ script, timeoutMs = 60_000, onDialog, launcher = [], ...options }) {
  const mock = await startMock(script);
  let launch;
  try {
    launch = prepareHost({ ...options, url: mock.url });
  } catch (error) {
    mock.close();
    throw error;
  }
  const { requests, strays } = mock,
    events = [],
    bus = new EventEmitter().setMaxListeners(0);
  const run = {
    root: launch.root,
    requests,
    strays,
    events,
    steps: [],
    stdout: "",
    stderr: "",
    startupMs: 0,
    exitCode: undefined,
  };
  const spawnedAt = performance.now();
  const [program, ...args] = [...launcher, launch.bin, "--mode", "rpc", ...launch.args];
  const child = spawn(program, args, { cwd: launch.cwd, env: launch.env });
  const send = (frame) => child.stdin.write(`${JSON.stringify(frame)}\n`);
  const exited = new Promise((done) =>
    child.on("close", (code, signal) => {
      run.exitCode = code ?? signal;
      bus.emit("tick");
      done();
    }),
  );
  child.on("error", (error) => {
    run.stderr += String(error);
  });
  child.stdin.on("error", () => {}); // an early exit is reported by waitFor
  child.stderr.setEncoding("utf8").on("data", (text) => {
    run.firstStderrMs ??= performance.now() - spawnedAt;
    run.stderr += text;
  });
  let partial = "",
    ids = 0;
  child.stdout.setEncoding("utf8").on("data", (text) => {
    run.stdout += text;
    const lines = (partial + text).split("\n"); // not readline, which also splits on U+2028
    partial = lines.pop();
    for (const line of lines) {
      let event;
      try {
        event = JSON.parse(line);
      } catch {
        continue;
      }
      if (!event?.type) continue;
      events.push(event);
      if (event.type === "extension_ui_request" && ["select", "confirm", "input", "editor"].includes(event.method))
        send({ type: "extension_ui_response", id: event.id, ...(onDialog?.(event) ?? { cancelled: true }) });
    }
    bus.emit("tick");
  });

  /** Resolves with the first event at index `from` or later that passes `test`. */
  async function waitFor(test, from = 0) {
    const signal = AbortSignal.timeout(timeoutMs);
    for (;;) {
      while (from < events.length) if (test(events[from++])) return events[from - 1];
      if (run.exitCode !== undefined || signal.aborted)
        throw Object.assign(
          new Error(
            `${options.host} ${signal.aborted ? "timed out" : `exited (${run.exitCode})`}\n${run.stderr.slice(-2000)}`,
          ),
          { run },
        );
      await once(bus, "tick", { signal }).catch(() => {});
    }
  }
  /** Sends a raw RPC command and resolves with its response; check `success`. */
  function rpc(command) {
    const id = `c${++ids}`,
      from = events.length;
    send({ ...command, id });
    return waitFor((e) => e.type === "response" && e.id === id, from);
  }
  /** Runs a prompt or "/command" (a string), `{ compact: true }` or `{ rpc }` until the host is idle. */
  async function step(input) {
    const from = events.length,
      first = requests.length,
      start = performance.now();
    const isPrompt = typeof input === "string";
    let response = await rpc(
      isPrompt ? { type: "prompt", message: input } : input.compact ? { type: "compact" } : input.rpc,
    );
    if (isPrompt && response.success && options.host === "pi") {
      // A handled command can still have started a run of its own.
      if (response.data?.disposition !== "handled" || (await rpc({ type: "get_state" })).data.isStreaming)
        await waitFor((e) => e.type === "agent_settled", from);
    } else if (isPrompt && response.success && response.data?.agentInvoked !== false) {
      // OMP acknowledges at once; the outcome, even a failure, comes in a later frame. A prompt that
      // an extension aborts before its run gets no frame at all, so also poll for an idle host.
      const poll = input.startsWith("/")
        ? undefined
        : setInterval(() => send({ type: "get_state", id: `${response.id}-idle` }), 1000);
      const end = await waitFor(
        (e) =>
          (e.type === "agent_end" && e.isTerminal !== false) ||
          (e.id === response.id && (e.type === "prompt_result" || e.success === false)) ||
          (e.id === `${response.id}-idle` && e.data?.isStreaming === false && !e.data.isCompacting),
        from,
      ).finally(() => clearInterval(poll));
      if (end.success === false) response = end;
    }
    const result = {
      input,
      response,
      ms: performance.now() - start,
      requests: requests.slice(first),
      events: events.slice(from),
      firstRequestMs: requests.length > first ? mock.times[first] - start : null,
    };
    run.steps.push(result);
    return result;
  }
  async function close() {
    child.stdin.end();
    const kill = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
    }, 5000);
    await exited;
    clearTimeout(kill);
    mock.close();
    return run;
  }

  try {
    await rpc({ type: "get_state" });
  } catch (error) {
    await close();
    throw error;
  }
  run.startupMs = performance.now() - spawnedAt; // spawn to first answered command
  /** The warnings, or the other notices, that the user has been shown so far. */
  const notices = (type = "warning") =>
    events.filter((e) => e.method === "notify" && e.notifyType === type).map((e) => e.message);
  /** Sends a prompt and gives the first request that the provider got for it. */
  const ask = async (prompt) => (await step(prompt)).requests[0];
  /** Runs a slash command and gives what it showed. */
  async function command(text) {
    const from = events.length;
    await step(text);
    return (await waitFor((e) => e.method === "notify" && e.notifyType !== "warning", from)).message;
  }
  return { run, pid: child.pid, step, ask, command, rpc, waitFor, notices, close };
}
