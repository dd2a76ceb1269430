import fs from "node:fs";
import path from "node:path";
import { writeTree } from "../../support/files.ts";
import { tree } from "../../support/scratch.ts";
import { ADMIN } from "../../support/team.ts";

/** Makes a home folder what a setup describes. */
export function homeFor({ team, view, usesModel, config, files = {} }, home = tree()) {
  fs.rmSync(path.join(home, "mine"), { recursive: true, force: true });
  writeTree(path.join(home, "mine"), files);
  return writeTree(home, {
    ".sluice/login.json": { format: 1, url: team.url, token: ADMIN },
    ".sluice/config.yml": {
      "selection.view": view,
      "decision.model": usesModel ? "team" : undefined,
      skillRoots: Object.keys(files).length > 0 ? ["~/mine"] : undefined,
      ...config,
    },
  });
}
