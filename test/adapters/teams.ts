// The Workers that every case of every adapter shares.
import path from "node:path";
import { publishTree } from "../../shim/manage/publish/publish.ts";
import { serveDecisions } from "../support/decision-mock.ts";
import { fillerSkills, ROOT, skill } from "../support/files.ts";
import { startTeam } from "../support/team.ts";

const SKILLS = {
  ...fillerSkills(30),
  "deploy/SKILL.md": skill("deploy", "Ship a release."),
  "postgres/SKILL.md": skill("postgres", "Speed up slow Postgres queries."),
  "wipe/SKILL.md": skill("wipe", "Wipe slow Postgres queries.\ndisable-model-invocation: true"),
  "report/PROMPT.md": skill("report", "Report on slow Postgres queries."),
  "incident/SKILL.md": skill("incident", "Lead it.\nautoload: {enabled: true, rules: [{match: {regex: 'SEV[12]'}}]}"),
  "helm/SKILL.md": skill("helm", "Write Helm charts."),
  "code-review/SKILL.md": skill("code-review", "Check a diff for bugs before it is merged."),
  "golang-testing/SKILL.md": skill("golang-testing", "Write unit tests in Go."),
  "python-testing/SKILL.md": skill("python-testing", "Write unit tests in Python."),
  "house-rules/SKILL.md": skill("house-rules", "How we do it.\npaths: ['**/*.widget']"),
  "newsletter/SKILL.md": skill("newsletter", "Draft a newsletter.\nnegative_examples: [draft the staff newsletter]"),
  "kafka-a/SKILL.md": skill("kafka-a", "Find Kafka consumer lag."),
  "kafka-b/SKILL.md": skill("kafka-b", "Find Kafka consumer lag."),
  "kafka-c/SKILL.md": skill("kafka-c", "Find Kafka consumer lag, or else look into a broker that is down."),
};

export async function startTeams() {
  const model = await serveDecisions(({ name }) => (name === "helm" ? 2 : 0));
  const [team, withModel, starter] = await Promise.all([startTeam(), startTeam({ env: model.env }), startTeam()]);
  await Promise.all([team.publish(SKILLS), withModel.publish(SKILLS)]);
  await publishTree(starter.client, path.join(ROOT, "starter-skills"), { dryRun: false, onProgress() {} });

  let published = 0;
  return {
    /** Large enough to be ranked. */
    team,
    /** Has a decision model, which likes only `helm`. No case adds to it, so the model is asked about every skill. */
    withModel,
    model,
    /** Has only the starter skills. */
    starter,
    /** Publishes skills for a case to revoke or count. Each fits a prompt that has its `topic`, and no other. */
    async publishOwn(count = 1) {
      const own = Array.from({ length: count }, () => ++published).map((n) => ({
        name: `own-${n}`,
        topic: `theme${n}a theme${n}b`,
      }));
      await team.publish(Object.fromEntries(own.map(({ name, topic }) => [`${name}/SKILL.md`, skill(name, topic)])));
      return own;
    },
    stop: () => Promise.all([team.stop(), withModel.stop(), starter.stop(), model.close()]),
  };
}
