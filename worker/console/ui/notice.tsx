import type { PropsWithChildren } from "hono/jsx";
import type { Flash } from "../../store/sessions.ts";
import { reveal } from "../text/reveal.ts";
import { Command, type Tone } from "./values.tsx";

/** One of the store's messages, which put commands in backticks. */
export const Message = ({ text }: { text: string }) => (
  <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code>{reveal(part)}</code> : reveal(part)))}</>
);

export const Notice = ({ tone, children }: PropsWithChildren<{ tone: Tone }>) => (
  <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
    {children}
  </div>
);

export const ErrorNotice = ({ error }: { error?: string }) =>
  error ? (
    <Notice tone="bad">
      <span class="lines">
        <Message text={error} />
      </span>
    </Notice>
  ) : null;

export const FlashNotices = ({ message, failures = [], secret }: Flash) => (
  <>
    {message && (
      <Notice tone="good">
        <Message text={message} />
        {secret && <Command label={secret.label}>{secret.text}</Command>}
      </Notice>
    )}
    {failures.map((failure) => (
      <ErrorNotice error={failure} />
    ))}
  </>
);
