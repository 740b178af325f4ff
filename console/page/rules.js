// Where visitors go: the link's own destination, and its rules.

import { drawCondition } from "./conditions.js";
import { el, menu, row } from "./dom.js";
import { action, choice, idOf, labelled, number, part, text, url } from "./fields.js";

const refusals = [
  [403, "403 Forbidden"],
  [404, "404 Not found"],
  [410, "410 Gone"],
  [451, "451 Not available here"],
];

// drawDestination is for the link if path is empty, and otherwise for a rule.
export function drawDestination(form, path) {
  const { draft } = form;
  const at = (key) => [...path, key];
  const { split, body, status } = draft.get(path);
  if (body !== undefined) return el("p", {}, "This answers with a fixed text, which the YAML view has.");
  const kind = split ? "split" : status >= 400 ? "refusal" : "url";
  const kinds = [
    ["url", "Go to one destination"],
    ["split", "Are split between destinations"],
  ];
  if (path.length) kinds.push(["refusal", "Are refused"]);
  const select = menu({}, kinds, kind);
  select.onchange = () => {
    const first = draft.get(at("to")) ?? draft.get(at("split"))?.[0]?.to ?? "";
    draft.set(at("to"), select.value === "url" ? first : undefined);
    draft.set(
      at("split"),
      select.value === "split"
        ? [
            { name: "A", to: first },
            { name: "B", to: "" },
          ]
        : undefined,
    );
    if (kind === "refusal" || select.value === "refusal") draft.set(at("status"), kind === "refusal" ? undefined : 403);
    form.redraw();
  };
  return el(
    "div",
    { className: "stack" },
    labelled(at("kind"), path.length ? "Then they" : "Visitors", select),
    kind === "url" && url(form, at("to"), "Destination"),
    kind === "split" && drawSplit(form, at("split")),
    kind === "refusal" && choice(form, at("status"), "With", refusals),
  );
}

function drawSplit(form, path) {
  const { draft } = form;
  const variants = draft.get(path);
  const weight = variants.some((variant) => "weight" in variant) ? { weight: 0 } : {};
  const name = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].find((letter) => !variants.some((variant) => variant.name === letter));
  return part(
    path,
    "stack",
    ...variants.map((_, i) =>
      part(
        [...path, i],
        "",
        el(
          "div",
          { className: "line" },
          text(form, [...path, i, "name"], "Variant"),
          url(form, [...path, i, "to"], "Destination", { className: "wide" }),
          number(form, [...path, i, "weight"], "Share", { placeholder: "even" }),
          action(
            form,
            `drop-${idOf(path)}-${i}`,
            "×",
            () => {
              draft.set(path, variants.toSpliced(i, 1));
              return "add-" + idOf(path);
            },
            { ariaLabel: `Remove variant ${i + 1}`, disabled: variants.length < 2 },
          ),
        ),
      ),
    ),
    row(
      action(form, "add-" + idOf(path), "Add a variant", () =>
        draft.set(path, [...variants, { name, to: "", ...weight }]),
      ),
    ),
  );
}

export function drawRules(form) {
  const rules = form.draft.get(["rules"]) ?? [];
  const add = () => {
    form.draft.set(["rules"], [...rules, { when: { country: [] } }]);
    return idOf(["rules", rules.length, "when", "term0"]);
  };
  return [
    el(
      "small",
      {},
      "Rules send some visitors elsewhere. They are tried from the top, and the first that matches wins.",
    ),
    ...rules.map((_, i) => drawRule(form, rules, i)),
    row(action(form, "add-rule", "Add a rule", add)),
  ];
}

function drawRule(form, rules, i) {
  const path = ["rules", i];
  const move = (to, name, label) =>
    action(
      form,
      `${name}-${i}`,
      label,
      () => {
        form.draft.set(["rules"], rules.toSpliced(i, 1).toSpliced(to, 0, rules[i]));
        return to > 0 && to < rules.length - 1 ? `${name}-${to}` : `drop-rule-${to}`;
      },
      { ariaLabel: `Move rule ${i + 1} ${name}`, disabled: to < 0 || to === rules.length },
    );
  const remove = () => {
    form.draft.set(["rules"], rules.toSpliced(i, 1));
    return "add-rule";
  };
  return part(
    path,
    "box stack",
    row(
      el("h3", {}, `Rule ${i + 1}`, rules[i].disabled && el("small", {}, "switched off")),
      move(i - 1, "up", "↑"),
      move(i + 1, "down", "↓"),
      action(form, "drop-rule-" + i, "Remove", remove, { ariaLabel: `Remove rule ${i + 1}` }),
    ),
    drawCondition(form, [...path, "when"]),
    drawDestination(form, path),
    text(form, [...path, "name"], "Its name in the numbers", { placeholder: `rule-${i + 1}` }),
  );
}
