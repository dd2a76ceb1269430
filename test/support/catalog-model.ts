/** What a catalog should serve, kept by crossing versions out as things happen. It shares no code with the Worker. */
export class CatalogModel {
  /** By name, oldest first: `{version, content, first, isOut}`. `first` is the version that a rollback copied. */
  histories = {};
  removed = new Set();
  /** `name` or `name@version`. */
  revoked = new Set();
  erased = new Set();
  /** The content of every `name@version` that there has ever been. */
  issued = new Map();

  contentsOf(target) {
    return [...this.issued]
      .filter(([id]) => id === target || id.startsWith(`${target}@`))
      .map(([, content]) => content);
  }

  isWithdrawn(content) {
    return this.erased.has(content) || [...this.revoked].some((target) => this.contentsOf(target).includes(content));
  }

  usable(name) {
    return (this.histories[name] ?? []).filter(({ isOut, content }) => !isOut && !this.isWithdrawn(content));
  }

  live(name) {
    return this.usable(name).at(-1);
  }

  serves(content) {
    const isIn = ([name, history]) => this.live(name) && history.some((one) => one.content === content);
    return !this.isWithdrawn(content) && Object.entries(this.histories).some(isIn);
  }

  refuses(name, content) {
    return this.revoked.has(name) || this.isWithdrawn(content);
  }

  publish(name, content, first) {
    if (this.refuses(name, content) || this.live(name)?.content === content) return;
    const version = this.contentsOf(name).length + 1;
    this.histories[name] ??= [];
    for (const one of this.histories[name]) one.isOut ||= one.first >= first;
    this.histories[name].push({ version, content, first: first ?? version, isOut: false });
    this.issued.set(`${name}@${version}`, content);
    this.removed.delete(name);
  }

  rollback(name, to) {
    const target = to
      ? this.histories[name]?.find(({ version }) => version === to)
      : this.usable(name).findLast(({ content }) => content !== this.live(name).content);
    if (target) this.publish(name, target.content, target.first);
  }

  revoke(name, version) {
    const target = version ? `${name}@${version}` : name;
    if (this.contentsOf(target).length > 0) this.revoked.add(target);
  }

  unrevoke(name, version) {
    this.revoked.delete(version ? `${name}@${version}` : name);
  }

  remove(name) {
    for (const one of this.histories[name] ?? []) one.isOut = true;
    if (this.histories[name]) this.removed.add(name);
  }

  erase(name, version) {
    for (const content of version ? this.contentsOf(`${name}@${version}`) : []) this.erased.add(content);
  }

  backUp() {
    return structuredClone({ histories: this.histories, removed: this.removed, revoked: this.revoked });
  }

  restore(backup) {
    Object.assign(this, structuredClone(backup), { revoked: this.revoked.union(backup.revoked) });
  }
}
