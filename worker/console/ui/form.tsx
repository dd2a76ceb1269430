import type { Child, PropsWithChildren } from "hono/jsx";

export const Field = ({ label, hint, children }: PropsWithChildren<{ label: string; hint?: Child }>) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child.
  <label class="field">
    <span>{label}</span>
    {children}
    {hint && <small>{hint}</small>}
  </label>
);

export const Checkbox = ({ name, checked, children }: PropsWithChildren<{ name: string; checked?: boolean }>) => (
  <label class="check">
    <input type="checkbox" name={name} checked={checked} />
    <span>{children}</span>
  </label>
);

export type Choices = (readonly [value: string, label: string])[];

export const Select = ({
  name,
  choices,
  value,
  label,
}: {
  name: string;
  choices: Choices;
  value?: string;
  label?: string;
}) => (
  <select name={name} aria-label={label}>
    {choices.map(([choice, text]) => (
      <option value={choice} selected={choice === value}>
        {text}
      </option>
    ))}
  </select>
);

/** A GET form around a search box. Its children are further filters. */
export const SearchBar = ({ label, value, children }: PropsWithChildren<{ label: string; value?: string }>) => (
  <search>
    <form class="toolbar">
      <input type="search" name="q" value={value} placeholder={label} aria-label={label} aria-keyshortcuts="/" />
      {children}
      <button type="submit">Search</button>
    </form>
  </search>
);

/** A button that asks before it posts to `action`. A popover needs no script, and closes on Escape. */
export function ConfirmButton({
  label,
  question,
  action,
  children,
}: PropsWithChildren<{ label: string; question: string; action: string }>) {
  const id = `confirm${action}`;
  return (
    <>
      <button type="button" class="small danger" popovertarget={id}>
        {label}
      </button>
      <div id={id} class="confirm" popover="auto" role="dialog" aria-label={question}>
        <form class="stack" method="post" action={action}>
          <h2>{question}</h2>
          <p>{children}</p>
          <div class="actions">
            <button type="button" popovertarget={id} popovertargetaction="hide" autofocus>
              Cancel
            </button>
            <button type="submit" class="primary danger">
              {label}
            </button>
          </div>
        </form>
      </div>
    </>
  );
}
