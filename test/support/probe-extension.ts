/** Commands for what RPC cannot do. */
export default function (api) {
  api.registerCommand("all-tools", {
    handler: async (_, ctx) =>
      ctx.ui.notify(
        api
          .getAllTools()
          .map(({ name }) => name)
          .join(" "),
        "info",
      ),
  });
  // Goes back to before the Nth prompt, as `/tree` does.
  api.registerCommand("rewind", {
    async handler(args, ctx) {
      const prompts = ctx.sessionManager.getBranch().filter((entry) => entry.message?.role === "user");
      await ctx.navigateTree(prompts[Number(args)].id, { summarize: false });
      ctx.ui.notify("Rewound", "info");
    },
  });
}
