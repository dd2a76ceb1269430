/** The `format` of every entry that Sluice stores in a host's session file. */
export const ENTRY_FORMAT = 1;
