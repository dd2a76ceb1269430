// How each client is started, and how its model calls its tools.
// `files` is what the user had before Sluice: call-outs turned off, a rule for each of `commands`, and MCP `servers`.
// `cannot` has the client's own limits, by the name that a scene `needs`.
// `keepsKeysIn` matches its own files that have an output as it was before the hook.
// `showingNotices` turns `launch`'s arguments into those of a mode that shows the user Sluice's notices.
// `writing` lets it write in the project, and `shellOnly` defines a subagent, `runner`, that has only a shell.

const mapValues = (object, map) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value)]));
const stdio = ([command, ...args]) => ({ command, args });

const runner = (fields) => `---\nname: runner\ndescription: Runs commands.\n${fields}\n---\nRun it.\n`;

const claude = {
  id: "claude",
  title: "Claude Code",
  skillsFolder: ".claude/skills",
  cannot: { "replace a failure": "a failed command's result cannot be replaced" },
  files: ({ commands, servers }) => ({
    ".claude/settings.json": {
      permissions: {
        allow: [...commands.map((name) => `Bash(${name} *)`), ...Object.keys(servers).map((name) => `mcp__${name}`)],
      },
    },
    ".claude.json": { mcpServers: mapValues(servers, (argv) => ({ ...stdio(argv), alwaysLoad: true })) },
  }),
  launch: ({ url, prompt, resume }) => ({
    args: ["-p", prompt, ...(resume ? ["--continue"] : [])],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "mock-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    },
  }),
  showingNotices: (args) => [...args, "--verbose", "--output-format=stream-json"],
  shell: (command) => ({ tool: "Bash", args: { command } }),
  read: (file_path) => ({ tool: "Read", args: { file_path } }),
  mcp: (server, tool, args) => ({ tool: `mcp__${server}__${tool}`, args }),
  write: (file_path, content) => ({ tool: "Write", args: { file_path, content } }),
  writing: { "project/.claude/settings.json": { permissions: { allow: ["Edit"] } } },
  delegate: (prompt, subagent_type = "general-purpose") => [
    { tool: "Agent", args: { description: "Help", prompt, subagent_type, run_in_background: false } },
  ],
  shellOnly: { files: { "project/.claude/agents/runner.md": runner("tools: Bash") }, finish: { text: "Done." } },
  install: (market) => [
    ["plugin", "marketplace", "add", market],
    ["plugin", "install", "kit@shop"],
  ],
};

const codex = {
  id: "codex",
  title: "Codex",
  keepsKeysIn: /^\.codex\/(?:sessions\/|thread_history)/,
  skillsFolder: ".agents/skills",
  cannot: {
    "keep a huge output": "it keeps only 64 KiB of a command's output",
    "guard reads": "its sandbox lets a command read any file",
    "limit a subagent": "its subagents have their parent's tools",
  },
  // Its sandbox stands in for rules.
  files: ({ servers }) => ({
    ".codex/config.toml": [
      "check_for_update_on_startup = false",
      // On a busy machine, the first request would go out without the tools of a server that is still starting.
      "mcp_optional_startup_grace_ms = 60000",
      "[analytics]\nenabled = false",
      "[feedback]\nenabled = false",
      "[features]\napps = false\nremote_plugin = false",
      ...Object.entries(servers).map(
        ([name, [command, ...args]]) =>
          `[mcp_servers.${name}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\ndefault_tools_approval_mode = "approve"`,
      ),
      "",
    ].join("\n"),
  }),
  launch: ({ url, prompt, resume, model = "mock" }) => ({
    args: [
      ...["exec", "--skip-git-repo-check", "-c", `model="${model}"`, "-c", 'model_provider="mock"'],
      ...["-c", `model_providers.mock={name="mock",base_url="${url}/v1",wire_api="responses",env_key="MOCK_KEY"}`],
      ...(resume ? ["resume", "--last"] : []),
      prompt,
    ],
    env: { MOCK_KEY: "mock-key" },
  }),
  showingNotices: ([_exec, _skipGit, ...args], _, cwd) => [
    "-c",
    `projects={"${cwd}"={trust_level="trusted"}}`,
    ...args,
  ],
  shell: (cmd) => ({ tool: "exec_command", args: { cmd } }),
  read: (file) => codex.shell(`cat '${file}'`),
  mcp: (server, tool, args) => ({ namespace: `mcp__${server}`, tool, args }),
  write: (file, text) => ({
    tool: "apply_patch",
    code: `*** Begin Patch\n*** Add File: ${file}\n+${text}\n*** End Patch`,
  }),
  /** An unknown model is not given `apply_patch`. */
  patching: { model: "gpt-5.5" },
  install: (market) => [
    ["plugin", "marketplace", "add", market],
    ["plugin", "add", "kit@shop"],
  ],
  delegate: (message) => [
    { namespace: "multi_agent_v1", tool: "spawn_agent", args: { message } },
    ({ results }) => ({
      namespace: "multi_agent_v1",
      tool: "wait_agent",
      args: { targets: [JSON.parse(results.at(-1)).agent_id], timeout_ms: 120_000 },
    }),
  ],
};

const opencode = {
  id: "opencode",
  title: "OpenCode",
  keepsKeysIn: /^\.local\/share\/opencode\/opencode\.db/,
  skillsFolder: ".agents/skills",
  cannot: { "install skills": "its plugins have no folder of skills" },
  files: ({ commands, servers }) => ({
    ".config/opencode/opencode.json": {
      share: "disabled",
      permission: { bash: { "*": "deny", ...Object.fromEntries(commands.map((name) => [`${name} *`, "allow"])) } },
      mcp: mapValues(servers, (command) => ({ type: "local", command })),
    },
  }),
  launch: ({ url, prompt, resume }) => ({
    args: ["run", ...(resume ? ["--continue"] : [])],
    // As an argument, it would reach the model in quotes.
    input: prompt,
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "mock/mock",
        provider: {
          mock: {
            npm: "@ai-sdk/anthropic",
            options: { baseURL: `${url}/v1`, apiKey: "mock-key" },
            models: { mock: { limit: { context: 200_000, output: 4096 } } },
          },
        },
      }),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      npm_config_offline: "true",
    },
  }),
  showingNotices: (_, prompt) => ["--prompt", prompt],
  shell: (command) => ({ tool: "bash", args: { command, description: "Run it" } }),
  read: (filePath) => ({ tool: "read", args: { filePath } }),
  // Ours are a plugin's tools, which have no prefix.
  mcp: (server, tool, args) => ({ tool: server === "sluice" ? tool : `${server}_${tool}`, args }),
  write: (filePath, content) => ({ tool: "write", args: { filePath, content } }),
  delegate: (prompt, subagent_type = "general") => [
    { tool: "task", args: { description: "Help", prompt, subagent_type } },
  ],
  shellOnly: {
    files: { "home/.config/opencode/agents/runner.md": runner('mode: subagent\npermission: {"*": deny, bash: allow}') },
    finish: { text: "Done." },
  },
};

const gemini = {
  id: "gemini",
  title: "Gemini CLI",
  skillsFolder: ".agents/skills",
  cannot: {},
  files: ({ commands, servers }) => ({
    ".gemini/settings.json": {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      mcpServers: mapValues(servers, stdio),
    },
    ".gemini/policies/mine.toml": [
      ...commands.map((name) => `toolName = "run_shell_command"\ncommandPrefix = "${name}"`),
      ...Object.keys(servers).map((name) => `toolName = "*"\nmcpName = "${name}"`),
    ]
      .map((match) => `[[rule]]\n${match}\ndecision = "allow"\npriority = 100\n`)
      .join("\n"),
  }),
  launch: ({ url, prompt, resume }) => ({
    args: ["--model", "gemini-2.5-pro", "--prompt", prompt, ...(resume ? ["--resume", "latest"] : [])],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "mock-key", GEMINI_CLI_TRUST_WORKSPACE: "true" },
  }),
  showingNotices: (args) => args,
  shell: (command) => ({ tool: "run_shell_command", args: { command } }),
  read: (file_path) => ({ tool: "read_file", args: { file_path } }),
  mcp: (server, tool, args) => ({ tool: `mcp_${server}_${tool}`, args }),
  write: (file_path, content) => ({ tool: "write_file", args: { file_path, content } }),
  writing: {
    "home/.gemini/policies/write.toml": '[[rule]]\ntoolName = "write_file"\ndecision = "allow"\npriority = 100\n',
  },
  delegate: (prompt, agent_name = "generalist") => [{ tool: "invoke_agent", args: { agent_name, prompt } }],
  shellOnly: {
    files: { "home/.gemini/agents/runner.md": runner("tools:\n  - run_shell_command") },
    finish: { tool: "complete_task", args: { result: "Done." } },
  },
  install: (market) => [["extensions", "install", `${market}/kit`, "--consent"]],
  /** A subagent's last step, where plain text does not end it. */
  finish: { tool: "complete_task", args: { result: { response: "Done." } } },
};

export const CLIENTS = { claude, codex, opencode, gemini };
