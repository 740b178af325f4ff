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

export const link = (href, properties, ...children) => el("a", { href, ...properties }, ...children);
export const row = (...children) => el("div", { className: "row" }, ...children);
export const card = (...children) => el("section", { className: "card stack" }, ...children);
export const alert = (text = "") => el("p", { className: "error", role: "alert" }, text);
export const empty = (title, ...advice) => el("p", { className: "empty" }, el("b", {}, title), ...advice);

// menu makes a select of [value, label] pairs.
export function menu(properties, options, value) {
  const select = el("select", properties, ...options.map(([optionValue, label]) => new Option(label, optionValue)));
  select.value = value;
  return select;
}

export function copyButton(label, text, properties = {}) {
  const copy = button({ ariaLive: "polite", ...properties }, label);
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      prompt("Copy this:", text); // browsers give the clipboard only to HTTPS and localhost
    }
  };
  return copy;
}

export function toast(...children) {
  fill($("toast"), ...children, button({ ariaLabel: "Dismiss", onclick: () => fill($("toast")) }, "×"));
}

export function openDialog(title, ...children) {
  fill($("dialog"), el("div", { className: "stack" }, el("h2", { id: "dialog-title" }, title), ...children));
  if (!$("dialog").open) $("dialog").showModal();
}

export const closeButton = (label) => button({ onclick: () => $("dialog").close() }, label);

// whileBusy keeps a second click from repeating a job, without taking the focus from its button.
export function whileBusy(job) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await job();
    } finally {
      busy = false;
    }
  };
}
