/** What a technology is for. A task says in which areas a general guide to the project's technology would help. */
export type Area = "language" | "frontend" | "backend" | "database" | "infrastructure" | "data" | "learning" | "tool";

export interface Technology {
  /** As skills usually spell it. */
  name: string;
  area: Area;
  /** The words that name it. A capital letter is for a word that also has an everyday meaning. */
  words: string[];
  /** File extensions, with their dot, and names of files and folders. */
  files: string[];
  /** Parts of the names of dependencies, beside `words`. */
  packages: string[];
  /** What any project that has it also has. */
  implies?: string;
}

/** Each row has the words, then the files, the packages and what it implies. */
const ROWS: Record<Area, string> = {
  language: `
    javascript js jsdoc | .js .jsx .mjs .cjs package.json
    typescript ts | .ts .tsx .mts tsconfig.json | | javascript
    python py pythonic pypi | .py .ipynb pyproject.toml requirements.txt
    golang Go | .go go.mod
    rust | .rs cargo.toml
    java jvm jakarta | .java
    kotlin | .kt
    dotnet csharp c# msbuild nuget | .cs .csproj .sln
    fsharp f# | .fs .fsproj
    ruby | .rb gemfile
    php | .php composer.json
    swift | .swift
    dart | .dart pubspec.yaml
    cpp c++ cmake | .cpp .cc .hpp
    scala | .scala
    elixir | .ex .exs
    clojure | .clj
    haskell | .hs
    perl | .pl .pm
    julia | .jl
    lua | .lua
    zig | .zig
    solidity | .sol`,
  frontend: `
    react jsx | .jsx | | javascript
    nextjs Next.js | next.config.js next.config.ts next.config.mjs | next | react
    vue vuejs pinia | .vue | | javascript
    nuxt nuxt4 | nuxt.config.ts | | vue
    angular | angular.json | | typescript
    svelte sveltekit | .svelte | | javascript
    astro | .astro | | javascript
    expo | | react-native | react
    flutter | | | dart
    swiftui ios | .xcodeproj | | swift
    android | androidmanifest.xml
    blazor | .razor | | dotnet
    electron | | | javascript
    Unity | .unity | | dotnet
    godot gdscript | .gd
    unreal | .uproject`,
  backend: `
    django drf | manage.py | djangorestframework | python
    fastapi | | | python
    flask | | | python
    nodejs Node Express | | fastify koa | javascript
    nestjs | nest-cli.json | | nodejs
    hono | | | javascript
    springboot Spring | | | java
    quarkus | | | java
    ktor | | | kotlin
    aspnet aspnetcore | appsettings.json | | dotnet
    rails | | | ruby
    laravel | artisan | | php
    wordpress | wp-config.php | | php
    shopify
    salesforce apex`,
  database: `
    postgres postgresql | | pg pgx psycopg psycopg2 asyncpg npgsql
    mysql mariadb | | mysql2 pymysql
    sqlite | | sqlite3
    mongodb mongo | | mongoose pymongo
    oracle
    prisma | .prisma
    drizzle
    sqlalchemy alembic
    jpa hibernate | | | java
    efcore ef | | entityframeworkcore | dotnet
    supabase
    firebase | firebase.json
    clickhouse
    snowflake
    bigquery`,
  infrastructure: `
    terraform opentofu | .tf .tfvars
    kubernetes k8s kubectl | kustomization.yaml k8s
    helm | chart.yaml | | kubernetes
    ansible | ansible.cfg
    pulumi | pulumi.yaml`,
  data: `
    pandas | | | python
    polars
    spark pyspark
    dbt | dbt_project.yml
    airflow | | | python`,
  learning: `
    scikit sklearn | | | python
    pytorch torch | | | python
    tensorflow keras | | | python`,
  tool: `
    aws cloudwatch | cdk.json | boto3
    azure bicep | .bicep azure-pipelines.yml
    gcp gke
    cloudflare | wrangler.toml wrangler.jsonc | wrangler
    vercel | vercel.json
    netlify | netlify.toml
    gitlab | .gitlab-ci.yml
    jenkins | jenkinsfile
    maven | pom.xml | | java
    gradle | build.gradle build.gradle.kts
    bazel | .bazel
    powershell pester | .ps1
    redis | | ioredis
    kafka | | kafkajs
    graphql | .graphql
    grpc protobuf | .proto
    tailwind tailwindcss
    shadcn | components.json
    mui
    vite
    bun | bun.lock bun.lockb
    uv | uv.lock
    turborepo | turbo.json | turbo
    nx | nx.json
    playwright
    cypress
    jest | | | javascript
    vitest | | | javascript
    pytest | conftest.py pytest.ini | | python
    junit | | | java
    xunit | | | dotnet
    nunit | | | dotnet
    mstest | | | dotnet
    tunit | | | dotnet
    testify | | | golang
    stripe
    paypal
    clerk
    langchain
    langgraph
    datadog
    sentry
    nvidia cuda | .cu`,
};

export const TECHNOLOGIES: readonly Technology[] = Object.entries(ROWS).flatMap(([area, rows]) =>
  rows
    .trim()
    .split("\n")
    .map((row) => {
      const [words = [], files = [], packages = [], [implies] = []] = row
        .split("|")
        .map((cell) => cell.match(/\S+/g) ?? []);
      return { name: words[0]!.toLowerCase(), area: area as Area, words, files, packages, implies };
    }),
);
