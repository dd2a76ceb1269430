/** Reports to the model unasked, as an extension does when its background work ends. */
export default function (api) {
  api.registerCommand("notify", {
    handler: async (content) => api.sendMessage({ customType: "job", content, display: true }, { triggerTurn: true }),
  });
}
