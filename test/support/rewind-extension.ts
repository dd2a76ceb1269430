/** `/rewind N` goes back to before the Nth prompt, as `/tree` does. RPC has no command for it. */
export default function (api) {
  api.registerCommand("rewind", {
    async handler(args, ctx) {
      const prompts = ctx.sessionManager.getBranch().filter((entry) => entry.message?.role === "user");
      await ctx.navigateTree(prompts[Number(args)].id, { summarize: false });
      ctx.ui.notify("Rewound", "info");
    },
  });
}
