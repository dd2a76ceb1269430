import { every } from "hono/combine";
import { secureHeaders } from "hono/secure-headers";

const SELF = ["'self'"];
const NONE = ["'none'"];

export const consoleHeaders = every(
  secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      imgSrc: SELF,
      connectSrc: SELF,
      formAction: SELF,
      baseUri: NONE,
      frameAncestors: NONE,
    },
    // Under `no-referrer` a form's Origin is `null`, and without Sec-Fetch-Site the CSRF check has nothing else.
    referrerPolicy: "same-origin",
    xFrameOptions: "DENY",
    // A raw file brings a stricter policy of its own.
    overwrite: false,
  }),
  async (c, next) => {
    await next();
    if (!c.res.headers.has("Cache-Control")) c.header("Cache-Control", "no-store");
    c.header("X-Robots-Tag", "noindex");
  },
);
