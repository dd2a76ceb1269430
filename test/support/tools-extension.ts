const tool = (name, description, run = () => `${name} ran`) => ({
  name,
  label: name,
  description,
  parameters: { type: "object", properties: {} },
  loadMode: "essential",
  execute: async () => ({ content: [{ type: "text", text: run() }], details: {} }),
});

/** Outside tools, one of which brings two more when it is called. */
export default function (api) {
  api.registerTool(tool("weather_forecast", "Get the weather forecast for a city."));
  api.registerTool(tool("stock_price", "Look up the price of a share."));
  api.registerTool(
    tool("connect_lab", "Connect to the laboratory.", () => {
      api.registerTool(tool("centrifuge_spin", "Spin the centrifuge."));
      api.registerTool(tool("laser_fire", "Fire the laser."));
      return "connected";
    }),
  );
}
