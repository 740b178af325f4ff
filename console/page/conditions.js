// A rule's condition: terms that must all hold, and exceptions to them. An expression is edited as text.

import { el, menu, row } from "./dom.js";
import { action, idOf, labelled, part, text, values } from "./fields.js";

// Each key has its name for people, and an example of its values. A plugin's variable goes by its own name.
const keys = {
  country: ["Country", "Germany"],
  continent: ["Continent"],
  subdivision: ["State or region", "US-CA"],
  city: ["City", "Munich"],
  device: ["Device"],
  os: ["Operating system"],
  browser: ["Browser"],
  in_app: ["Inside an app", "instagram"],
  bot: ["Is a bot"],
  language: ["Language", "de or pt-BR"],
  locale: ["Exact language", "pt-BR"],
  referrer: ["Comes from the site", "facebook.com"],
  referrer_url: ["Comes from the page"],
  weekday: ["Day of the week"],
  clock: ["Time of day", "09:00-17:00"],
  hour: ["Hour", "9"],
  date: ["Date", "2027-03-01"],
  from: ["From", "2027-03-01 09:00"],
  until: ["Until", "2027-03-31"],
  ip: ["Network", "192.0.2.0/24"],
  pop: ["Server"],
  query: ["URL parameter", "newsletter"],
  has_query: ["Has the URL parameter", "beta"],
  header: ["Header"],
  cookie: ["Cookie"],
};
// These hold a map from names to values.
const named = ["query", "header", "cookie"];
const withoutVariable = ["from", "until", "has_query", ...named];

function offered({ variables }) {
  const names = variables.map(({ name }) => name).filter((name) => name !== "now" && name !== "bucket");
  const known = Object.keys(keys).filter((key) => names.includes(key) || withoutVariable.includes(key));
  return [...new Set([...known, ...names])];
}

// termsOf flattens a map of terms, but for its exceptions, into {key, name, values}.
const termsOf = (when) =>
  Object.entries(when)
    .filter(([key]) => key !== "not")
    .flatMap(([key, value]) =>
      named.includes(key) ? Object.entries(value).map(([name, all]) => ({ key, name, all })) : [{ key, all: value }],
    );

function setTerms({ draft }, path, terms) {
  const when = {};
  for (const { key, name = "", all } of terms) when[key] = named.includes(key) ? { ...when[key], [name]: all } : all;
  const { not } = draft.get(path);
  draft.set(path, not === undefined ? when : { ...when, not });
}

export function drawCondition(form, path, heading = "If all of this holds") {
  const when = form.draft.get(path) ?? "";
  if (typeof when !== "object") return text(form, path, heading + " (an expression)", { spellcheck: false });
  const terms = () => termsOf(form.draft.get(path));
  const free = offered(form).filter((key) => named.includes(key) || !(key in when));
  const exceptions = [...path, "not"];
  const add = () => setTerms(form, path, [...terms(), { key: free[0], all: [] }]);
  const dropExceptions = () => form.draft.set(exceptions, undefined);
  return part(
    path,
    "stack",
    el("b", {}, heading),
    ...terms().map((term, i) => drawTerm(form, path, term, i, free, terms)),
    row(
      action(form, "add-" + idOf(path), "Add a condition", add),
      when.not === undefined
        ? action(form, "not-" + idOf(path), "Add an exception", () =>
            form.draft.set(exceptions, { [offered(form)[0]]: [] }),
          )
        : action(form, "not-" + idOf(path), "Remove the exception", dropExceptions),
    ),
    when.not !== undefined &&
      el("div", { className: "box" }, drawCondition(form, exceptions, "Except if all of this holds")),
  );
}

function drawTerm(form, path, { key, name }, index, free, terms) {
  const replace = (...others) => setTerms(form, path, terms().toSpliced(index, 1, ...others));
  const options = offered(form).filter((other) => free.includes(other) || other === key);
  const variable = menu(
    {},
    [...new Set([...options, key])].map((other) => [other, keys[other]?.[0] ?? other]),
    key,
  );
  variable.onchange = () => form.redraw(replace({ key: variable.value, all: [] }));
  const nameField = el("input", { value: name ?? "", placeholder: key === "query" ? "utm_source" : "" });
  // The values' control reads this path at each change, so a new name needs no redraw.
  const valuePath = named.includes(key) ? [...path, key, name] : [...path, key];
  nameField.oninput = () => {
    if (terms().some((other, i) => i !== index && other.key === key && other.name === nameField.value)) return;
    replace({ ...terms()[index], name: nameField.value });
    valuePath[valuePath.length - 1] = nameField.value;
  };
  const choices = form.variables.find((known) => known.name === key)?.choices;
  const settings = { choices, className: "wide", placeholder: keys[key]?.[1] };
  return el(
    "div",
    { className: "line" },
    labelled([...path, "term" + index], "What", variable),
    named.includes(key) && labelled([...path, "name" + index], "Its name", nameField),
    ["from", "until"].includes(key)
      ? text(form, valuePath, "When", { className: "wide", placeholder: keys[key][1] })
      : values(form, valuePath, "Is one of", settings),
    action(
      form,
      `drop-${idOf(path)}-${index}`,
      "×",
      () => {
        replace();
        return "add-" + idOf(path);
      },
      { ariaLabel: "Remove this condition" },
    ),
  );
}
