import { memoize } from "../memoize.ts";
import { termsIn } from "../ranking/terms.ts";
import type { Area } from "./technologies.ts";

/** Something that developers often ask for. How they say it is learnt from scripts/selection/phrasings. */
export interface Task {
  id: string;
  /** How the authors of skills say it, the most usual first. */
  phrases: string[];
  /** Where a general guide to the project's technology would help with it. */
  areas: Area[];
}

/** Each row has the id, then the phrases, then the areas. */
const ROWS = `
  review | code review, review changes, diff, pull request review, reviewer
  review-feedback | address review comments, review feedback, PR comments, receiving review
  commit | commit, commit message, git commit, conventional commits, staged changes
  push | git push, push changes, remote
  pull-request | create pull request, create PR, PR description, open PR
  merge-conflicts | merge conflicts, resolve conflicts, git rebase
  git-history | git workflow, git rebase, git history, cherry-pick, bisect, reflog
  branch | create branch, git branch, branch naming, branching strategy
  worktrees | git worktrees, worktree
  finish-branch | finish branch, merge branch, merge PR, git push
  issues | GitHub issues, create issue, tickets
  triage | triage issues, triage, GitHub issues, backlog
  ci-failure | fix CI, failing checks, CI failures, GitHub Actions logs, PR checks
  ci-setup | GitHub Actions, CI/CD pipeline, continuous integration, CI workflow
  release | release, semantic versioning, version bump, changelog, publish, tag
  changelog | changelog, release notes
  launch-check | production readiness, deploy checklist, shipping, launch checklist, pre-launch
  deploy | deploy, deployment, rollback, rollout, hosting | infrastructure
  containers | Docker, Dockerfile, docker compose, container image, multi-stage
  kubernetes | Kubernetes, k8s manifests, Helm chart, pods | infrastructure
  infrastructure | Terraform, infrastructure as code, IaC, cloud infrastructure | infrastructure
  cloud-cost | cloud cost, cost optimization, rightsizing, spending
  serverless | serverless, Lambda, cloud functions
  incident | incident response, incident, outage, production troubleshooting
  postmortem | postmortem, blameless, incident review
  runbook | runbook, on-call
  monitoring | monitoring, observability, alerting, metrics, Prometheus, Grafana, SLO
  logging | structured logging, observability, logging, monitoring
  tracing | distributed tracing, OpenTelemetry, observability
  git-hooks | pre-commit hooks, pre-commit, Husky, lint-staged
  lint | lint, linter, code style, formatting, ESLint, ruff | language
  monorepo | monorepo, workspaces
  shell-script | bash, shell scripting, shell script
  debug | debugging, debug, root cause, bug, systematic, diagnose errors
  unit-tests | testing, unit tests, test coverage, mocking, fixtures, pytest, JUnit, xUnit, Jest, Vitest
  tdd | TDD, test-driven development, red-green-refactor
  failing-tests | fix failing tests, test failures, testing, debugging
  flaky-tests | flaky tests, testing, test failures, debugging
  e2e-tests | E2E testing, end-to-end tests, Playwright, Cypress
  test-plan | test plan, testing strategy, QA, test cases
  load-test | load testing, performance testing, k6, stress test
  browser-check | browser testing, webapp testing, browser automation, screenshots, Playwright
  refactor | refactor, clean code, code smells, simplify code, maintainability | language
  simplify | simplify code, simplification, refactor, dead code, clean code, cleanup
  tech-debt | tech debt, technical debt
  legacy | legacy modernization, code migration, refactor plan, strangler
  idioms | coding standards, idiomatic, code style, best practices | language frontend backend
  types | type safety, types, generics, type hints, nullable | language
  compile-error | build errors, compiler errors, error resolution, debugging | language
  error-handling | error handling, exceptions, error propagation | language backend
  resilience | resilience, retries, circuit breaker, backoff, error handling
  concurrency | concurrency, async, parallel, race conditions, goroutines, coroutines | language
  performance | performance optimization, performance, profiling, bottlenecks
  memory-leak | memory leaks, performance profiling, memory usage, memory optimization | language
  benchmark | benchmark, microbenchmarks, performance profiling
  build-speed | build performance, build optimization, build caching, bundler
  dependencies | dependency upgrade, update dependencies, dependency management, outdated packages, Dependabot
  framework-upgrade | upgrade, version migration, dependency upgrade, modernize, breaking changes | language frontend backend
  dev-environment | package manager, virtual environments, development environment, install dependencies
  packaging | packaging, publish package, distributable, PyPI
  choose-library | tech stack evaluation, technology selection, compare frameworks, libraries
  project-structure | project structure, project layout, scaffold project, module architecture | backend
  configuration | configuration, environment variables, settings, env
  cli | CLI, command-line, CLI tools, argument parsing
  verify | verification, verify completion
  api-design | API design, REST API, pagination, API versioning | backend
  endpoint | API endpoint, backend, REST API, middleware | backend
  api-docs | OpenAPI, API documentation, Swagger
  graphql | GraphQL, resolvers
  grpc | gRPC, protobuf
  business-logic | service layer, domain modeling, business logic | backend language
  validation | input validation, schema validation, Zod, Pydantic | backend
  authentication | authentication, auth, OAuth, JWT, login, session management | backend
  authorization | authorization, auth, RBAC, access control, security | backend
  security-review | security review, security, OWASP, vulnerabilities, secure code, hardening
  vulnerable-dependencies | dependency audit, dependency vulnerabilities, vulnerability scanning, CVE, supply chain
  secrets | secrets, secrets management, secret scanning, credentials, rotation
  threat-model | threat modeling, STRIDE
  privacy | GDPR, data privacy, personal data, consent
  rate-limit | rate limiting, API security, throttling | backend
  caching | caching, Redis, cache invalidation | backend
  background-jobs | background jobs, task queue, workers, Celery | backend
  realtime | WebSocket, real-time, Socket.IO
  payments | payment integration, Stripe, subscriptions, billing, checkout
  email | transactional email, email templates, email deliverability
  file-upload | file uploads, presigned URLs, S3 | backend
  search-feature | full-text search, search implementation, search indexing, Elasticsearch
  integration | API integration, third-party API, webhooks
  schema-design | database design, database schema, schema design, data modeling, entity relationships | database backend
  db-migration | database migrations, schema migrations, SQL migrations, zero-downtime | database backend
  slow-query | SQL optimization, query optimization, slow queries, database optimizer, indexing, N+1 | database
  write-sql | SQL queries, SQL, write query | database data
  data-access | ORM, database transactions, database, repository, data access | database backend
  db-operations | database administration, database, replication, backups, connection pooling | database
  architecture | system design, software architecture, architecture, architect
  architecture-review | architecture review, codebase architecture, software architecture, architect
  microservices | microservices, service boundaries, event-driven
  feature-flags | feature flags, A/B testing, rollout
  analytics | analytics tracking, event tracking, product analytics
  chat-bot | bot, Slack bot, Discord bot, Telegram bot
  ui-design | frontend design, UI design, UI/UX, visual design, polish interfaces
  ux-review | design critique, UX, usability, design review, interface guidelines
  landing-page | landing page, frontend design
  component | component design, UI components, frontend | frontend
  screen | mobile UI, screens, navigation, frontend | frontend
  state | state management, store, hooks | frontend
  data-fetching | data fetching, loading states, server components | frontend
  routing | routing, router, navigation | frontend
  forms | form handling, form validation, frontend | frontend
  styling | CSS, Tailwind, responsive design, layout | frontend
  responsive | responsive design, mobile-first, breakpoints
  theming | design system, design tokens, dark mode, theming
  animation | animation, motion, transitions, interaction design
  accessibility | accessibility, WCAG, a11y, screen reader
  i18n | i18n, localization, internationalization, translations
  seo | SEO, SEO audit, meta tags, structured data
  web-performance | web performance, Core Web Vitals, performance optimization, bundle size, Lighthouse
  render-performance | component performance, re-renders, performance optimization, memoization | frontend
  offline | progressive web app, offline, PWA, service worker | frontend
  design-to-code | Figma, implement design, design to code
  mobile-app | mobile development, mobile app, app store | frontend
  browser-extension | browser extension, Chrome extension
  game | game development, games, game engine
  charts | data visualization, charts, plots, matplotlib, seaborn
  dashboard | dashboard, KPI dashboard
  explore-data | exploratory data analysis, explore data, dataset profiling | data
  clean-data | data cleaning, pandas, DataFrame, missing values | data
  statistics | statistical analysis, hypothesis testing, statistics
  forecast | time series forecasting, time series, ARIMA
  train-model | machine learning, scikit-learn, data scientist, model evaluation, feature engineering | learning
  deep-learning | PyTorch, deep learning, fine-tuning, model training, GPU | learning
  model-serving | MLOps, model serving, ML pipeline, inference, experiment tracking
  notebook | Jupyter notebook, notebooks
  data-pipeline | data pipeline, data engineering, ETL, Airflow, dbt, data quality | data
  spreadsheet | spreadsheet, Excel, xlsx
  pdf | PDF, PDF processing, docx
  scraping | web scraping, scrape, crawl
  media | ffmpeg, video processing, image manipulation, audio
  plan | implementation plan, writing plans, create plan, planning
  break-down | task breakdown, planning, break down work, tickets, user stories
  brainstorm | brainstorming, ideas, feature design
  spec | PRD, spec, specification, requirements
  challenge | grill, stress-test plan, challenge assumptions, pre-mortem
  decision-record | architecture decision records, ADR
  research | research, deep research, web search
  library-docs | documentation lookup, library docs, up-to-date documentation
  onboarding | codebase onboarding, codebase knowledge, code tour, unfamiliar codebase
  explain-code | code explain, explain code, walkthrough
  readme | README, documentation
  docs | documentation, technical writing, docs, tutorial
  doc-comments | docstrings, code documentation, doc comments, JSDoc, Javadoc, docs
  architecture-docs | architecture documentation, architecture blueprint, C4, docs
  diagram | Mermaid diagrams, diagram, flowchart
  edit-prose | writing clearly, copy editing, edit prose, humanize, proofread
  blog-post | blog writing, article writing, blog post
  marketing-copy | copywriting, marketing copy, social content
  slides | slides, presentation, deck
  status-update | standup, status report, stakeholder update
  handoff | handoff, session handoff, save context
  agent-instructions | AGENTS.md, CLAUDE.md, agent instructions
  write-skill | create skill, skill creator, writing skills, slash command, plugin
  parallel-agents | parallel agents, subagents
  mcp-server | MCP server, Model Context Protocol
  prompts | prompt engineering, optimize prompts, system prompt
  llm-app | LLM application, AI engineer, AI agents, tool calling
  rag | RAG, retrieval-augmented generation, embeddings, vector database
  llm-cost | LLM cost, token usage, prompt caching
  llm-eval | LLM evaluation, evals, agent evaluation
  organize-files | organize files, folders, duplicates`;

export const TASKS: readonly Task[] = ROWS.trim()
  .split("\n")
  .map((row) => {
    const [id = "", phrases = "", areas] = row.split("|").map((cell) => cell.trim());
    return { id, phrases: phrases.split(", "), areas: (areas?.split(" ") ?? []) as Area[] };
  });

const BY_ID = new Map(TASKS.map((task) => [task.id, task]));

export const taskWithId = (id: string): Task | undefined => BY_ID.get(id);

export const termsOf = memoize(Infinity, (task: Task): ReadonlySet<string> => new Set(termsIn(task.phrases.join(" "))));

/** By the first letters of a phrase, which its stem keeps, so that few phrases have to be stemmed. */
const initialsOf = (word: string): string => word.slice(0, 2).toLowerCase();
const PHRASES = Map.groupBy(
  TASKS.flatMap((task) =>
    task.phrases.map((phrase) => ({
      task,
      phrase,
      lower: phrase.toLowerCase(),
      terms: undefined as string[] | undefined,
    })),
  ),
  ({ phrase }) => initialsOf(phrase),
);

/** The tasks that have a phrase whose terms are all among these. */
export function tasksNamedBy(terms: readonly string[]): Task[] {
  const named: Task[] = [];
  const isAmong = (term: string) => terms.includes(term);
  for (const term of terms) {
    // Stemming rewrites no more than the last two letters that it leaves.
    const start = term.slice(0, -2);
    for (const one of PHRASES.get(initialsOf(term)) ?? []) {
      if (!one.lower.includes(start)) continue;
      one.terms ??= termsIn(one.phrase);
      if (one.terms.every(isAmong) && !named.includes(one.task)) named.push(one.task);
    }
  }
  return named;
}

/** The tasks that a file is usually opened for. The first that fits counts. */
const FILE_TASKS: [path: RegExp, id: string][] = [
  [/(?:^|\/)(?:e2e|cypress|playwright)[/.]/, "e2e-tests"],
  [
    /(?:^|\/)(?:tests?|__tests__|spec)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test_\w+\.py$|tests?\.(?:cs|java|kt|py)$/,
    "unit-tests",
  ],
  [/dockerfile|(?:^|\/)(?:docker-)?compose[\w.-]*\.ya?ml$/, "containers"],
  [/\.github\/workflows\/|\.gitlab-ci\.yml$|jenkinsfile$|\.circleci\/|azure-pipelines/, "ci-setup"],
  [/(?:^|\/)(?:migrations?|migrate|alembic)\//, "db-migration"],
  [/(?:^|\/)(?:schema\.\w+|models\.py)$/, "schema-design"],
  [/(?:^|\/)(?:k8s|kubernetes|helm|charts)\/.*\.ya?ml$/, "kubernetes"],
  [/\.(?:tf|tfvars|bicep)$/, "infrastructure"],
  [/(?:openapi|swagger)[\w.-]*$/, "api-docs"],
  [/(?:^|\/)(?:locales?|i18n|l10n|translations)\/|\.(?:po|arb)$/, "i18n"],
  [/\.ipynb$/, "notebook"],
  [/\.(?:csv|parquet)$/, "explore-data"],
  [/\.xlsx$/, "spreadsheet"],
  [/\.(?:pdf|docx)$/, "pdf"],
  [/\.(?:sh|bash)$/, "shell-script"],
  [/\.(?:css|scss)$/, "styling"],
  [/\.proto$/, "grpc"],
  [/\.graphql$/, "graphql"],
  [/(?:^|\/)readme[\w.]*$/, "readme"],
  [/(?:^|\/)changelog[\w.]*$/, "changelog"],
  [/(?:^|\/)(?:agents|claude)\.md$/, "agent-instructions"],
  [/(?:^|\/)adrs?\//, "decision-record"],
  [/(?:^|\/)docs?\/.*\.(?:mdx?|rst)$/, "docs"],
];

export function taskOfFile(path: string): Task | undefined {
  const lowered = path.toLowerCase();
  const [, id = ""] = FILE_TASKS.find(([pattern]) => pattern.test(lowered)) ?? [];
  return taskWithId(id);
}
