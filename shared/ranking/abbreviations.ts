/** What developers write for short. A query with one spelling also looks for the other. */
const SPELLINGS = `
  a11y:accessibility i18n:internationalization l10n:localization k8s:kubernetes o11y:observability
  js:javascript ts:typescript py:python postgres:postgresql mongo:mongodb tf:terraform gh:github
  db:database repo:repository docs:documentation config:configuration env:environment deps:dependencies
  auth:authentication perf:performance app:application infra:infrastructure spec:specification prod:production
  vuln:vulnerability stats:statistics admin:administration lib:library pkg:package
`;

export const ABBREVIATIONS = SPELLINGS.trim()
  .split(/\s+/)
  .map((pair) => pair.split(":") as [string, string]);
