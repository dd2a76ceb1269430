import fs from "node:fs";
import path from "node:path";
import { inject } from "vitest";
import { writeTree } from "./files.ts";

/** A new folder holding `files`, which is deleted when the run ends. */
export const tree = (files = {}) => writeTree(fs.mkdtempSync(path.join(inject("scratch"), "t")), files);
