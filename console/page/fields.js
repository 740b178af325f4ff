// The editor's controls. Each takes the form, which has the draft and redraw, and the path of its key in the spec.

import { button, el, fill, menu } from "./dom.js";
import { asURL } from "./short.js";

// fieldName spells a path as the server's problems do.
export const fieldName = (path) =>
  path
    .map((key) => (typeof key === "number" ? `[${key}]` : "." + key))
    .join("")
    .slice(1);

export const idOf = (path) => "f-" + fieldName(path).replace(/\s/g, "_");

// part is where the problems of a path are shown.
export function part(path, className, ...children) {
  const element = el("div", { className }, ...children, el("p", { className: "error", id: "error-" + idOf(path) }));
  element.dataset.field = fieldName(path);
  return element;
}

export const pair = (...fields) => el("div", { className: "pair" }, ...fields);

export function labelled(path, label, control, { hint, className = "" } = {}) {
  control.id = idOf(path);
  return part(path, "field " + className, el("label", {}, label, control), hint && el("small", {}, hint));
}

export function text({ draft }, path, label, { hint, className, ...properties } = {}) {
  const input = el("input", { value: draft.get(path) ?? "", ...properties });
  input.oninput = () => draft.set(path, input.value);
  return labelled(path, label, input, { hint, className });
}

// number leaves what is no number as it was typed, for the server to refuse.
export function number({ draft }, path, label, { hint, ...properties } = {}) {
  const input = el("input", { inputMode: "decimal", value: draft.get(path) ?? "", ...properties });
  input.oninput = () =>
    draft.set(path, /^\s*\d+(\.\d+)?\s*$/.test(input.value) ? Number(input.value) : input.value.trim());
  return labelled(path, label, input, { hint });
}

export function url(form, path, label, options = {}) {
  const onchange = ({ target }) => {
    target.value = asURL(target.value);
    form.draft.set(path, target.value);
  };
  return text(form, path, label, {
    inputMode: "url",
    placeholder: "https://",
    spellcheck: false,
    onchange,
    ...options,
  });
}

export function choice({ draft }, path, label, options, hint) {
  const select = menu({}, options, draft.get(path) ?? "");
  select.onchange = () => draft.set(path, Number(select.value) || "");
  return labelled(path, label, select, { hint });
}

export function tick({ draft }, path, label) {
  const box = el("input", { type: "checkbox", id: idOf(path), checked: Boolean(draft.get(path)) });
  box.onchange = () => draft.set(path, box.checked || undefined);
  return part(path, "field", el("label", { className: "tick" }, box, label));
}

const fewChoices = 12;

// values edits a list of texts: as boxes to tick if there are few choices, and otherwise as chips.
export function values(form, path, label, options = {}) {
  const now = () => [form.draft.get(path) ?? []].flat().map(String);
  const { choices = [], className = "" } = options;
  if (!choices.length || choices.length > fewChoices) return chips(form, path, label, now, options);
  const others = now().filter((value) => !choices.some((known) => known.value === value));
  const boxes = [...choices, ...others.map((value) => ({ value, label: value }))].map(({ value, label: caption }) => {
    const box = el("input", { type: "checkbox", value, checked: now().includes(value) });
    box.onchange = () =>
      form.draft.set(path, box.checked ? [...now(), value] : now().filter((other) => other !== value));
    return el("label", {}, box, caption);
  });
  return part(
    path,
    "field " + className,
    el("fieldset", {}, el("legend", {}, label), el("div", { className: "ticks" }, ...boxes)),
  );
}

function chips({ draft }, path, label, now, { choices = [], hint, className = "", placeholder = "" }) {
  const list = el("div", { className: "chips" });
  const input = el("input", { id: idOf(path), placeholder });
  const set = (all) => {
    draft.set(path, all);
    draw();
  };
  const draw = () =>
    fill(
      list,
      ...now().map((value) => {
        const caption = choices.find((known) => known.value === value)?.label ?? value;
        const remove = () => {
          set(now().filter((other) => other !== value));
          input.focus();
        };
        return button({ ariaLabel: "Remove " + caption, onclick: remove }, caption + " ×");
      }),
    );
  // A choice can be typed by its value, its label, or its label without the value in brackets.
  const known = (typed) =>
    choices.find((c) =>
      [c.value, c.label, c.label.replace(/ \(.*/, "")].some((name) => name.toLowerCase() === typed.toLowerCase()),
    )?.value;
  input.onchange = () => {
    const typed = known(input.value.trim()) ? [input.value] : input.value.split(",");
    const added = typed.map((item) => known(item.trim()) ?? item.trim()).filter(Boolean);
    input.value = "";
    if (added.length) set([...new Set([...now(), ...added])]);
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.onchange();
  };
  const suggestions =
    choices.length > 0 && el("datalist", { id: "list-" + input.id }, ...choices.map((c) => new Option("", c.label)));
  if (suggestions) input.setAttribute("list", suggestions.id);
  draw();
  return part(
    path,
    "field " + className,
    el("label", {}, label, input),
    suggestions,
    list,
    hint && el("small", {}, hint),
  );
}

// action is a button that changes the form's shape. focus names what has the focus afterwards.
export function action({ redraw }, id, label, change, properties = {}) {
  return button({ id, ...properties, onclick: () => redraw(change()) }, label);
}
