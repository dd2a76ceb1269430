import { Hono } from "hono";
import { sha256 } from "../../../shared/digest.ts";
import { href } from "../paths.ts";
import base from "./base.css" with { type: "text" };
import components from "./components.css" with { type: "text" };
import script from "./console.js" with { type: "text" };
import content from "./content.css" with { type: "text" };
import favicon from "./favicon.svg" with { type: "text" };
import layout from "./layout.css" with { type: "text" };

const asset = (type: string, text: string) => ({ type, text, digest: sha256(text).slice(0, 12) });

const ASSETS = {
  "console.css": asset("text/css", base + layout + components + content),
  "console.js": asset("text/javascript", script),
  "favicon.svg": asset("image/svg+xml", favicon),
};

export const assetHref = (name: keyof typeof ASSETS): string => href(["assets", name], { v: ASSETS[name].digest });

export const assets = new Hono();

for (const [name, { type, text, digest }] of Object.entries(ASSETS)) {
  assets.get(`/${name}`, (c) =>
    c.body(text, 200, {
      "Content-Type": `${type}; charset=utf-8`,
      // During a deploy, a page of one release can ask the other for its files.
      "Cache-Control": c.req.query("v") === digest ? "public, max-age=31536000, immutable" : "no-cache",
    }),
  );
}
