import fs from "node:fs";

/** Loaded before Sluice. At exit it writes timers.json, with each timer of Sluice's that is still set and how many there were. */
export default function () {
  if (globalThis.setTimeout.isWatched) return;
  const pending = new Map();
  let total = 0;
  for (const kind of ["Timeout", "Interval"]) {
    const [set, clear] = [globalThis[`set${kind}`], globalThis[`clear${kind}`]];
    function watched(callback, ...rest) {
      const caller = new Error().stack.split("\n")[2] ?? "";
      if (!/[\\/](?:shim|shared)[\\/]/.test(caller) || caller.includes("node_modules")) return set(callback, ...rest);
      const timer = set(
        (...args) => {
          if (kind === "Timeout") pending.delete(timer);
          callback(...args);
        },
        ...rest,
      );
      total++;
      pending.set(timer, caller);
      return timer;
    }
    globalThis[`set${kind}`] = Object.assign(watched, { isWatched: true });
    globalThis[`clear${kind}`] = (timer) => {
      pending.delete(timer);
      clear(timer);
    };
  }
  process.on("exit", () => fs.writeFileSync("timers.json", JSON.stringify({ total, pending: [...pending.values()] })));
}
