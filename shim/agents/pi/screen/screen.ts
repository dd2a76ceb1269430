/** The title and notes above a menu or an input. All text is plain; a screen makes it safe to show. */
export interface Page {
  title: string;
  notes?: string[];
  /** Why the last answer was not taken. */
  problem?: string;
}

export interface Row<Answer> {
  /** Unique in its menu. The cursor follows it from one step to the next. */
  id: string;
  label: string;
  value?: string;
  note?: string;
  /** Shown while the cursor is on the row. */
  help?: string[];
  ticked?: boolean;
  tone?: "muted" | "set" | "warning";
  /** Listed whatever the filter. */
  isAction?: boolean;
  answer: Answer;
  /** The answer that Space gives. */
  toggle?: Answer;
}

/** The cursor and filter of a menu. A screen updates them, so the menu reopens where the user left it. */
export interface Place {
  row?: string;
  filter?: string;
}

export interface Menu<Answer> extends Page {
  rows: Row<Answer>[];
  place: Place;
  tabs?: { title: string; isActive: boolean; answer: Answer }[];
  canFilter?: boolean;
}

/** A way to ask the user things, one after another. `undefined` means that they backed out. */
export interface Screen {
  choose<Answer>(menu: Menu<Answer>): Promise<Answer | undefined>;
  enter(page: Page, draft: string): Promise<string | undefined>;
  /** `action` names what a yes does. */
  confirm(page: Page, action: string): Promise<boolean>;
}

/** The rows that hold every word of the filter, those that hold them in the label first, then the actions. */
export function filtered<Answer>({ rows, place }: Menu<Answer>): Row<Answer>[] {
  const words = place.filter?.toLowerCase().match(/\S+/g);
  if (!words) return rows;
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const items = rows.filter(({ isAction }) => !isAction);
  return [
    ...items.filter(({ label }) => matches(label)),
    ...items.filter(({ label, note = "" }) => !matches(label) && matches(`${label} ${note}`)),
    ...rows.filter(({ isAction }) => isAction),
  ];
}
