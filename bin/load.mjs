import module from "node:module";

module.enableCompileCache?.();

// Node does not strip types under node_modules. jiti does, but is slower, and by a second until its cache is warm.
const needsJiti = !process.versions.bun && import.meta.url.includes("/node_modules/");

/** Imports one of the package's TypeScript files, by its path from the package's root. */
export async function load(path) {
  const { href } = new URL(`../${path}`, import.meta.url);
  return needsJiti
    ? (await import("jiti")).createJiti(import.meta.url, { interopDefault: false }).import(href)
    : import(href);
}
