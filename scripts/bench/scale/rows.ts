import { sha256 } from "../../../shared/digest.ts";
import { withDatabase } from "../../../test/support/storage.ts";

/**
 * Writes records straight to a Worker's database, for work that reads no archive. That takes seconds, where publishing
 * as many takes minutes. `recordOf` gives the one at each place from `first` up to `end`.
 */
export async function insertRecords(worker, { data, first = 0, end, recordOf, signatureVersion }) {
  const { revision } = await worker.client.head();
  withDatabase(data, (db) => {
    const [snapshot, version, record] = [
      `snapshots (id, kind, entry_file, description, manual_only, signature, signature_version, traits, archive_digest, examples)
       VALUES (?, 'skill', 'SKILL.md', ?, 0, ?, ${signatureVersion}, '{}', '', ?)`,
      "versions (name, version, snapshot, published_at, published_by, follows_removal) VALUES (?, 1, ?, '2020-01-01', 'bench', 0)",
      "records (name, version, snapshot, revision, is_removed) VALUES (?, 1, ?, ?, 0)",
    ].map((into) => db.prepare(`INSERT INTO ${into}`));
    db.exec("BEGIN");
    for (let n = first; n < end; n++) {
      const { name, description, signature, examples, owner, isPrivate } = recordOf(n);
      const id = sha256(name);
      snapshot.run(id, description, signature, examples ? JSON.stringify(examples) : null);
      version.run(name, id);
      record.run(name, id, revision + 1 + n - first);
      if (owner)
        db.prepare("INSERT INTO ownerships (name, owner, is_private) VALUES (?, ?, ?)").run(
          name,
          owner,
          Number(isPrivate),
        );
    }
    db.exec("COMMIT");
  });
  await worker.ask("evict");
}
