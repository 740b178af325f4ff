// Refusals, put at the fields that they are about.

import { sentence } from "./dom.js";

// The compiler speaks of a link file's keys. These are its messages that someone at a form is likely to meet.
const rewordings = [
  [/^this link already exists$/, "this short name is taken; choose another"],
  [/^max_visits is 1 or more.*/, "write 1 or more, or leave it empty for no limit"],
  [/\bpending_to\b/g, "the destination before the start"],
  [/\bexpired_to\b/g, "the destination afterwards"],
  [/\bmax_visits\b/g, "a limit on visits"],
  [/\bthe slug\b/g, "the short name"],
];

export const plainly = (message) => sentence(rewordings.reduce((text, [from, to]) => text.replace(from, to), message));

const isWithin = (field, part) => field === part || field.startsWith(part + ".") || field.startsWith(part + "[");

export function clearProblems(root) {
  for (const error of root.querySelectorAll("[data-field] > .error")) error.textContent = "";
  for (const control of root.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

// placeProblems shows each at the innermost part that holds its field, and returns those that no part does.
export function placeProblems(root, problems) {
  const parts = [...root.querySelectorAll("[data-field]")].sort((a, b) => b.dataset.field.length - a.dataset.field.length);
  let first;
  const unplaced = problems.filter(({ field, message }) => {
    const part = parts.find(({ dataset }) => isWithin(field, dataset.field));
    if (!part) return true;
    const error = part.querySelector(":scope > .error");
    error.textContent += (error.textContent && "\n") + plainly(message);
    part.closest("details")?.setAttribute("open", "");
    const control = part.querySelector("input, select, textarea, button");
    if (control?.tagName === "INPUT") control.ariaInvalid = "true";
    control?.setAttribute("aria-describedby", error.id);
    first ??= control;
    return false;
  });
  first?.focus();
  return unplaced;
}
