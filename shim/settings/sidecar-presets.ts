import { KiB } from "../../shared/limits.ts";

const preset = (
  days: number,
  mb: number,
  capture: [kib: number, lines: number],
  mcp: [kib: number, lines: number],
) => ({
  "sidecar.retentionDays": days,
  "sidecar.maxMb": mb,
  "sidecar.captureMaxBytes": capture[0] * KiB,
  "sidecar.captureMaxLines": capture[1],
  "sidecar.mcpMaxBytes": mcp[0] * KiB,
  "sidecar.mcpMaxLines": mcp[1],
});

export const PRESETS = {
  default: preset(7, 0, [24, 300], [50, 2000]),
  light: preset(1, 50, [16, 200], [32, 1000]),
  balanced: preset(7, 250, [24, 300], [50, 2000]),
  research: preset(30, 1024, [48, 600], [96, 3000]),
  archive: preset(90, 5120, [64, 1000], [128, 4000]),
};

export type PresetName = keyof typeof PRESETS;
export const PRESET_NAMES = Object.keys(PRESETS) as PresetName[];
