import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { markedLine, markedProse } from "../../../../shared/marks.ts";
import { ENTRY_FORMAT } from "../../../conversation/entry-format.ts";
import type { LoadToolkit } from "../screen/toolkit.ts";
import type { Session } from "./session.ts";

const ENTRY_TYPE = "sluice-record";

const Entry = z.object({
  format: z.literal(ENTRY_FORMAT),
  title: z.string(),
  facts: z.array(z.string()),
  details: z.array(z.string()),
  isError: z.boolean(),
  /** Dimmed, and left out where it would be a program's output. */
  isQuiet: z.boolean().optional(),
});
export type TranscriptRecord = Omit<z.infer<typeof Entry>, "format">;

/** Lines in the conversation that the user sees and the model does not. */
export class Transcript {
  readonly #api: ExtensionAPI;
  readonly #canRender: boolean;
  readonly #waiting: TranscriptRecord[] = [];

  constructor(api: ExtensionAPI) {
    this.#api = api;
    this.#canRender = "registerEntryRenderer" in api;
  }

  async install(loadToolkit: LoadToolkit): Promise<void> {
    if (!this.#canRender) return;
    const { Text } = await loadToolkit();
    this.#api.registerEntryRenderer(ENTRY_TYPE, ({ data }, { expanded }, theme) => {
      const record = Entry.safeParse(data).data;
      if (!record) return undefined;
      const mark = record.isError ? theme.fg("error", "✗") : theme.fg("success", "✓");
      const title = markedLine(record.title);
      const line = `${record.isQuiet ? theme.fg("dim", title) : `${mark} ${title}`} ${theme.fg("dim", record.facts.map((fact) => `· ${markedLine(fact)}`).join(" "))}`;
      const details = expanded ? record.details.map((detail) => theme.fg("dim", `  ${markedProse(detail)}`)) : [];
      return new Text([line, ...details].join("\n"), 1, 0);
    });
  }

  /** They wait for `flush`, so that they come after their prompt. */
  add(records: TranscriptRecord[]): void {
    this.#waiting.push(...records);
  }

  /** Where they cannot be drawn, they are a notice. */
  flush(session: Session): void {
    const records = this.#waiting.splice(0);
    for (const record of records) this.#api.appendEntry(ENTRY_TYPE, { format: ENTRY_FORMAT, ...record });
    const lines = records
      .filter(({ isError, isQuiet }) => !isError && (!isQuiet || session.isInteractive))
      .map(({ title, facts }) => markedLine([title, ...facts].join(" · ")));
    if (lines.length > 0 && !(this.#canRender && session.isInteractive)) session.tell(lines.join("\n"), "info");
  }
}
