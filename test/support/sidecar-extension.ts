/** Goes back to the last prompt with a summary of what is left behind, as `/tree` can. */
export default function (api) {
  api.registerCommand("leave-branch", {
    async handler(_, ctx) {
      const prompt = ctx.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user");
      await ctx.navigateTree(prompt.id, { summarize: true });
      ctx.ui.notify("Left", "info");
    },
  });
}
