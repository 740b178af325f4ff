// A link in the editor. Fields change single keys of its spec, so what the form does not show stays as it is.

import { keep, kept, newKey } from "./kept.js";
import { usualDomain } from "./short.js";

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
// optional has the keys that mean nothing, or are an error, when they are empty.
const optional = ["card", "app", "rules", "tests", "tags", "aliases"];

export class Draft {
  // stored is null for a new link.
  constructor(stored) {
    this.name = stored ? "draft " + stored.name : "new draft";
    const fresh = stored
      ? { domain: stored.domain, slug: stored.slug, spec: structuredClone(stored.spec), base: stored.spec, digest: stored.digest }
      : { domain: usualDomain(), slug: "", spec: {}, base: {}, key: newKey() };
    Object.assign(this, fresh, kept(this.name));
    this.isNew = !stored;
  }

  get isChanged() {
    return !same(this.spec, this.base) || this.yaml !== undefined || (this.isNew && this.slug !== "");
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
    const { domain, slug, spec, base, digest, yaml, message } = this;
    this.key = newKey();
    keep(this.name, this.isChanged ? { domain, slug, spec, base, digest, yaml, message, key: this.key } : undefined);
    this.onChange?.();
  }

  forget() {
    keep(this.name, undefined);
  }

  // rebase puts these changes on top of somebody else's, and returns the keys that both have changed.
  rebase(theirs) {
    const merged = structuredClone(theirs.spec);
    const clashes = [];
    for (const key of Object.keys({ ...this.base, ...this.spec })) {
      if (same(this.spec[key], this.base[key])) continue;
      if (!same(theirs.spec[key], this.base[key]) && !same(theirs.spec[key], this.spec[key])) clashes.push(key);
      if (key in this.spec) merged[key] = this.spec[key];
      else delete merged[key];
    }
    Object.assign(this, { spec: merged, base: theirs.spec, digest: theirs.digest });
    this.changed();
    return clashes;
  }

  // The server is sent only the link.
  toJSON() {
    return { domain: this.domain.trim(), slug: this.slug.trim(), spec: this.spec };
  }
}
