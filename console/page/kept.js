// What was typed and not yet saved. The tab keeps it through a reload, and through signing in again.

const inMemory = new Map();

export function keep(name, value) {
  inMemory.set(name, value);
  try {
    if (value === undefined) sessionStorage.removeItem(name);
    else sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    // It is too large for the browser, and lasts only until a reload.
  }
}

export const kept = (name) => inMemory.get(name) ?? JSON.parse(sessionStorage.getItem(name)) ?? undefined;

// keeping has a field start with what it last held.
export function keeping(field) {
  field.value = kept(field.id) ?? field.value;
  field.addEventListener("input", () => keep(field.id, field.value));
  return field;
}

// newKey names one attempt at a write, so that repeating it after a lost connection makes nothing twice.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
