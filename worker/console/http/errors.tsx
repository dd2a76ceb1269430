import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Problem } from "../../../shared/api/errors.ts";
import { ERROR_STATUS } from "../../../shared/errors.ts";
import { problemOf } from "../../http/errors.ts";
import { href } from "../paths.ts";
import { Message } from "../ui/notice.tsx";

const TITLES: Partial<Record<Problem["code"], string>> = {
  forbidden: "Not allowed",
  not_found: "Not found",
  revoked: "Revoked",
  internal: "Something went wrong",
  not_configured: "Not set up yet",
};

const CROSS_SITE: Problem = {
  code: "forbidden",
  message: "The form was not sent from this console, so nothing was changed. Open the page and send it again.",
};

export function errorPage(error: unknown, c: Context): Response | Promise<Response> {
  const { code, message } = error instanceof HTTPException && error.status === 403 ? CROSS_SITE : problemOf(error);
  const title = TITLES[code] ?? "That did not work";
  c.status(ERROR_STATUS[code]);
  return c.render(
    <div class="failure">
      <p class="eyebrow">Error {ERROR_STATUS[code]}</p>
      <h1>{title}</h1>
      <p>
        <Message text={message} />
      </p>
      <a class="button" href={href()}>
        Go to the catalog
      </a>
    </div>,
    { title },
  );
}
