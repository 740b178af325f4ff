// A link in the editor. Fields change single keys of its spec, so what the form does not show stays as it is.

import { keep, kept, newKey } from "./kept.js";
import { usualDomain } from "./short.js";

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
// optional has the keys that mean nothing, or are an error, when they are empty.
const optional = ["card", "app", "rules", "tests", "tags", "aliases"];

const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const onlyAdds = (list, base) => same(list.slice(0, base.length), base);

// merge returns both sides' changes. Where they cannot both be had, mine win, and the key is added to clashes.
function merge(base, mine, theirs, clashes, topKey) {
  if (same(mine, base)) return theirs;
  if (same(theirs, base) || same(theirs, mine)) return mine;
  if ([base ?? {}, mine, theirs].every(isMap)) {
    const both = Object.keys({ ...theirs, ...mine }).map((key) => [
      key,
      merge(base?.[key], mine[key], theirs[key], clashes, topKey ?? key),
    ]);
    return Object.fromEntries(both.filter(([, value]) => value !== undefined));
  }
  const items = base ?? [];
  if ([items, mine, theirs].every(Array.isArray)) {
    if (onlyAdds(mine, items)) return [...theirs, ...mine.slice(items.length)];
    if (onlyAdds(theirs, items)) return [...mine, ...theirs.slice(items.length)];
  }
  clashes.push(topKey);
  return mine;
}

export class Draft {
  // stored is null for a new link.
  constructor(stored) {
    this.name = stored ? "draft " + stored.name : "new draft";
    const fresh = stored
      ? {
          domain: stored.domain,
          slug: stored.slug,
          spec: structuredClone(stored.spec),
          base: stored.spec,
          digest: stored.digest,
        }
      : { domain: usualDomain(), slug: "", spec: {}, base: {}, key: newKey() };
    Object.assign(this, fresh, kept(this.name));
    this.isNew = !stored;
  }

  get isChanged() {
    return (
      !same(this.spec, this.base) ||
      this.yaml !== undefined ||
      Boolean(this.awaitsPassword) ||
      (this.isNew && this.slug !== "")
    );
  }

  get(path) {
    return path.reduce((part, key) => part?.[key], this.spec);
  }

  // set removes the key if the value is "" or undefined.
  set(path, value) {
    const parent = path.slice(0, -1).reduce((part, key) => (part[key] ??= {}), this.spec);
    if (value === "" || value === undefined) delete parent[path.at(-1)];
    else parent[path.at(-1)] = value;
    if (optional.includes(path[0]) && !Object.keys(this.spec[path[0]] ?? {}).length) delete this.spec[path[0]];
    this.changed();
  }

  changed() {
    const { domain, slug, spec, base, digest, yaml, awaitsPassword } = this;
    this.key = newKey();
    keep(
      this.name,
      this.isChanged ? { domain, slug, spec, base, digest, yaml, awaitsPassword, key: this.key } : undefined,
    );
    this.onChange?.();
  }

  forget() {
    keep(this.name, undefined);
  }

  // rebase puts these changes on top of somebody else's, and returns the keys that both have changed.
  rebase(theirs) {
    const clashes = [];
    const merged = merge(this.base, this.spec, structuredClone(theirs.spec), clashes);
    Object.assign(this, { spec: merged, base: theirs.spec, digest: theirs.digest });
    this.changed();
    return [...new Set(clashes)];
  }

  // The server is sent only the link.
  toJSON() {
    return { domain: this.domain.trim(), slug: this.slug.trim(), spec: this.spec };
  }
}
