import { jsxRenderer } from "hono/jsx-renderer";
import { assetHref } from "../assets/index.ts";
import { href } from "../paths.ts";

declare module "hono" {
  interface ContextRenderer {
    // biome-ignore lint/style/useShorthandFunctionType: only an interface merges with Hono's own.
    (content: string | Promise<string>, props: { title: string; hasShell?: boolean }): Response | Promise<Response>;
  }
}

export const Wordmark = () => (
  <a class="wordmark" href={href()}>
    <img src={assetHref("favicon.svg")} alt="" width="26" height="26" />
    sluice
  </a>
);

/** The outermost layout. Alone, it centres a page for someone who is not signed in. */
export const documentRenderer = jsxRenderer(({ title, hasShell, children }) => (
  <html lang="en">
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="color-scheme" content="light dark" />
      <title>{title} · Sluice</title>
      <link rel="icon" href={assetHref("favicon.svg")} />
      <link rel="stylesheet" href={assetHref("console.css")} />
      <script type="module" src={assetHref("console.js")} />
    </head>
    <body>
      {hasShell ? (
        children
      ) : (
        <main class="lobby">
          <Wordmark />
          {children}
        </main>
      )}
    </body>
  </html>
));
