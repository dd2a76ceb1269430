import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";

/** How the system prompt is to differ from the host's. It must be the same for every prompt of a session. */
export interface SystemPromptEdit {
  guidance: string;
  /** Drop the host's list of all its skills, because we advertise the ones that fit. */
  dropsHostSkills?: boolean;
}

/** OMP's list in either of its two templates, with the line above it that sends the model to `skill://`. */
const OMP_SKILLS = /^(?:.*`skill:\/\/<name>`.*\n)<skills>\n[\s\S]*?\n<\/skills>$/m;

/** Pi takes changes to the event's options. OMP has only the rendered parts, and takes them back as the result. */
export function editSystemPrompt(event: BeforeAgentStartEvent, edit: SystemPromptEdit): string[] | undefined {
  const { guidance, dropsHostSkills } = edit;
  const parts: string | string[] = event.systemPromptOptions ? "" : event.systemPrompt;
  if (Array.isArray(parts)) {
    const kept = parts.map((part: string) => (dropsHostSkills ? part.replace(OMP_SKILLS, "") : part));
    return [...kept, `<sluice>\n${guidance}\n</sluice>`];
  }
  event.systemPromptOptions.sections.sluice = guidance;
  if (dropsHostSkills) event.systemPromptOptions.skills = [];
}
