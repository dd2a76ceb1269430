/** What setting up one agent, or undoing that, would do. */
export interface Edit {
  path: string;
  /** The file's new text. Absent if it needs no change. */
  text: string | undefined;
  /** Whether the file named Sluice before. */
  wasThere: boolean;
  /** Whether it has comments or trailing commas that make the agent ignore it. */
  isIgnored?: boolean;
  /** The command or the path that the agent will run. */
  entry: string;
  notes: string[];
}
