import fs from "node:fs";
import path from "node:path";
import { writeTree } from "../../support/files.ts";
import { tree } from "../../support/scratch.ts";
import { ADMIN } from "../../support/team.ts";

/** Makes a folder a checkout of `remote`, or with none, no checkout. */
export function checkOut(cwd, remote) {
  fs.rmSync(path.join(cwd, ".git"), { recursive: true, force: true });
  if (remote) writeTree(cwd, { ".git/config": `[remote "origin"]\n\turl = ${remote}\n` });
}

/** Makes a home folder what a setup describes. */
export function homeFor({ team, view, usesModel, config, remote, files = {} }, home = tree(), cwd = home) {
  checkOut(cwd, remote);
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
