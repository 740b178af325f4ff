// Everything from a link is added as a text node, never as markup.

export const $ = (id) => document.getElementById(id);

// el makes an element. It leaves out children that are false or empty.
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const span = (className, ...children) => el("span", { className }, ...children);

export const button = (properties, ...children) => el("button", { type: "button", ...properties }, ...children);

// fill replaces an element's children. If one of them had the focus, the new one with its id gets it.
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  element.replaceChildren(...children.filter(Boolean));
  if (focused) $(focused)?.focus({ preventScroll: true });
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const percent = (value) => `${Number(value.toFixed(1))}%`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
