// Refusals, put at the fields that they are about.

import { sentence } from "./dom.js";

// The compiler speaks of a link file's keys. These are its messages that someone at a form is likely to meet.
const rewordings = [
  [/^this link already exists$/, "this short name is taken; choose another"],
  [/^max_visits is 1 or more.*/, "write 1 or more, or leave it empty for no limit"],
  [/^(this rule needs to, split|this variant needs to|to has no value).*/, "give it a destination"],
  [/^a destination starts with a scheme.*/, "write a whole address, such as https://example.com/sale"],
  [/^a destination that starts with https?: needs.*/, "this is not a web address; look for a space or a missing part"],
  [/^\S+ has no values.*/, "choose at least one, or remove this condition"],
  [/^this rule needs a condition.*/, "add a condition, or remove this rule"],
  [/^unknown variable "(query|header|cookie)\.".*/, "give its name"],
  [/^pending_to has no effect.*/, "this needs a time at which the link starts"],
  [/^expired_to has no effect.*/, "this needs a time at which the link ends, or a limit on visits"],
  [/^this variant needs a weight.*/, "give every variant a share, or none"],
  [/^a slug cannot hold \? or #.*/, "a short name cannot hold ? or #"],
  [/^the link is not as If-Match.*/, "somebody has changed this link meanwhile; reload the page to see how"],
  [/^line: no header in.*/, "no row names the columns; put slug above the short names, and url above the destinations"],
  [/^a card needs a title/, "a card needs a heading"],
  [/ of at most 9 digits; write one such as 10 or -1/, "; write only digits"],
  [/use an IANA name such as/, "choose one such as"],
  [
    /^the test ".*" fails\nto +expected +(.*)\n +got +(.*)[^]*/,
    "this test fails: the visitor would get $2. If that is meant, remove it",
  ],
  [
    /^the test ".*" fails\n[^]*/,
    "this test fails, since the visitor would get another answer. If that is meant, remove it",
  ],
  [/\bmax_visits\b/g, "a limit on visits"],
  [/\b(a|the) slug\b/g, "$1 short name"],
];

export const plainly = (message) => sentence(rewordings.reduce((text, [from, to]) => text.replace(from, to), message));

// incomplete words the lines of "field: message" that keep a draft from being tried.
export const incomplete = (text) =>
  text
    .split("\n")
    .map((line) => {
      const [, field = "", message = line] = line.match(/^([\w.[\]]+): (.*)/) ?? [];
      const rule = field.match(/^rules\[(\d+)\]/);
      return (rule ? `Rule ${Number(rule[1]) + 1}: ` : "") + plainly(message);
    })
    .join("\n");

const isWithin = (field, part) => field === part || field.startsWith(part + ".") || field.startsWith(part + "[");

export function clearProblems(root) {
  for (const error of root.querySelectorAll("[data-field] > .error")) error.textContent = "";
  for (const control of root.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

// placeProblems shows each at the innermost part that holds its field, and returns those that no part does.
export function placeProblems(root, problems) {
  const parts = [...root.querySelectorAll("[data-field]")].sort(
    (a, b) => b.dataset.field.length - a.dataset.field.length,
  );
  let first;
  const unplaced = problems.filter(({ field: written, message }) => {
    const field = message.startsWith("this rule needs to,") ? written + ".to" : written;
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
