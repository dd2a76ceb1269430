// A local Worker's own files, behind its back.
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";

function open(data, pattern, readOnly, use) {
  const [file] = fs.globSync(path.join(data, pattern)).filter((name) => !name.endsWith("metadata.sqlite"));
  const db = new DatabaseSync(file, { readOnly, timeout: 5000 });
  try {
    return use(db);
  } finally {
    db.close();
  }
}

const CATALOG = "**/*Catalog*/*.sqlite";

export const withDatabase = (data, use) => open(data, CATALOG, false, use);

/** Runs SQL on the object's database, and gives the first row. */
export const sql = (data, query) => open(data, CATALOG, query.startsWith("SELECT"), (db) => db.prepare(query).get());

/** Every value in the object's database, as one text. */
export const everyValue = (data) =>
  open(data, CATALOG, true, (db) =>
    db
      .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '_cf_*'")
      .all()
      .flatMap(({ name }) => db.prepare(`SELECT * FROM "${name}"`).all().flatMap(Object.values))
      .map((value) => (value instanceof Uint8Array ? Buffer.from(value).toString("latin1") : value))
      .join("\n"),
  );

/** The id of the snapshot that each object in R2 belongs to. */
export const snapshotsInBucket = (data) =>
  open(data, "r2/*/*.sqlite", true, (db) => db.prepare("SELECT key FROM _mf_objects").all()).map(
    ({ key }) => key.split("/")[2],
  );
