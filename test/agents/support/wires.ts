// The three providers' formats. Each reads a request into plain parts, and writes one reply.
const events = (list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

/** Every string inside a value, so that no field can hide text from a test. */
export const stringsIn = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

const textOf = (content) => (typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n"));

const anthropic = {
  route: /^\/v1\/messages$/,
  read({ tools = [], messages }) {
    const blocks = messages.flatMap(({ content }) => content);
    return {
      tools: tools.map(({ name }) => name),
      prompts: messages.filter(({ role }) => role === "user").map(({ content }) => textOf(content)),
      results: blocks.filter(({ type }) => type === "tool_result").map(({ content }) => textOf(content)),
    };
  },
  write({ text, tool, args, tokens }, id, { model, stream }) {
    const usage = { input_tokens: tokens, output_tokens: 1 };
    const head = { type: "message", role: "assistant", id: `msg_${id}`, model, usage };
    const call = { type: "tool_use", id: `toolu_${id}`, name: tool };
    const stop_reason = tool ? "tool_use" : "end_turn";
    if (!stream) return { ...head, stop_reason, content: [tool ? { ...call, input: args } : { type: "text", text }] };
    const [content_block, delta] = tool
      ? [
          { ...call, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(args) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return events([
      { type: "message_start", message: { ...head, content: [] } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ]);
  },
};

const openai = {
  route: /^\/v1\/responses$/,
  read: ({ tools = [], input }) => ({
    // In code mode the tools are declared among the input.
    tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(
      ({ name, type, tools: members }) => members?.map((member) => `${name}.${member.name}`) ?? name ?? type,
    ),
    prompts: input.filter(({ role }) => role === "user").map(({ content }) => textOf(content)),
    results: input.filter(({ type }) => type?.endsWith("_call_output")).map(({ output }) => textOf(output)),
  }),
  write({ text, tool, namespace, args, code, tokens }, id) {
    const call = { call_id: `call_${id}`, name: tool, namespace };
    const item = code
      ? { type: "custom_tool_call", ...call, input: code }
      : tool
        ? { type: "function_call", ...call, arguments: JSON.stringify(args) }
        : { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text }] };
    const response = { id: `resp_${id}` };
    const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
    return events([
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { ...response, usage } },
    ]);
  },
};

const google = {
  route: /:(generate|streamGenerate)Content$/,
  read: ({ tools = [], contents }) => ({
    tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
    prompts: contents.filter(({ role }) => role === "user").map(({ parts }) => textOf(parts)),
    results: contents
      .flatMap(({ parts }) => parts)
      .filter((part) => part.functionResponse)
      .map((part) => stringsIn(part.functionResponse.response).join("\n")),
  }),
  write({ text, tool, args, tokens }, _id, _body, pathname) {
    const content = { role: "model", parts: [tool ? { functionCall: { name: tool, args } } : { text }] };
    const reply = {
      candidates: [{ content, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 1, totalTokenCount: tokens + 1 },
    };
    return pathname.includes(":stream") ? `data: ${JSON.stringify(reply)}\n\n` : reply;
  },
};

export const WIRES = [anthropic, openai, google];
