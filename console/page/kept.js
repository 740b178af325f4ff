// What was typed and not yet saved. The tab keeps it through a reload, and through signing in again.

import { user } from "./api.js";

const inMemory = new Map();
// Whoever signs in next in this tab may be somebody else.
const own = (name) => `${user()?.name} ${name}`;

export function keep(name, value) {
  inMemory.set(own(name), value);
  try {
    if (value === undefined) sessionStorage.removeItem(own(name));
    else sessionStorage.setItem(own(name), JSON.stringify(value));
  } catch {
    // It is too large for the browser, and lasts only until a reload.
  }
}

export const kept = (name) => inMemory.get(own(name)) ?? JSON.parse(sessionStorage.getItem(own(name))) ?? undefined;

// keeping has a field start with what it last held.
export function keeping(field) {
  field.value = kept(field.id) ?? field.value;
  field.addEventListener("input", () => keep(field.id, field.value));
  return field;
}

// newKey names one attempt at a write, so that repeating it after a lost connection makes nothing twice.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
