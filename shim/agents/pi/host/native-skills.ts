// What each host's own `/skill:name` makes of a prompt.

const ON_PI = /^<skill name="[\s\S]*\n<\/skill>(?=\n\n|$)/;
const ON_OMP = /^\[IMPORTANT: User invoked the "[\s\S]*\n\[Skill directory: .*\n.*(?:\nUser: )?/;

/** The user's own words, and the skill that the host put before them, if any. */
export function splitNativeSkill(text: string): { words: string; skill: string } {
  const skill = (ON_PI.exec(text) ?? ON_OMP.exec(text))?.[0] ?? "";
  return { words: text.slice(skill.length), skill };
}
