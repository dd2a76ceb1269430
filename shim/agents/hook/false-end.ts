// Claude Code takes the first 30,000 characters of a failed command's output, and marks only its cut from their middle.
const CUT = /\n\n\.\.\. \[(\d+) characters truncated\] \.\.\.\n\n/;
const CUT_AT_MOST = 20_000;

/** Whether what the model is shown of a failure stops short of the end, where the cause usually is. */
export const hasFalseEnd = (error: string): boolean => Number(CUT.exec(error)?.[1]) >= CUT_AT_MOST;
