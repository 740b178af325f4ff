// Campaign parameters. They are parts of the destination, whose other parts stay as they are written.

import { $, el } from "./dom.js";
import { idOf, labelled, pair } from "./fields.js";

const parameters = {
  utm_source: ["Source", "newsletter"],
  utm_medium: ["Medium", "email"],
  utm_campaign: ["Campaign", "spring"],
  utm_term: ["Term", ""],
  utm_content: ["Content", ""],
};

// A placeholder such as ${country} is filled in at each visit, so it is never escaped.
const escaped = (value) =>
  value
    .split(/(\$\{[^}]*\})/)
    .map((piece, i) => (i % 2 ? piece : encodeURIComponent(piece)))
    .join("");

function partsOf(url) {
  const [, start, query = "", fragment] = url.match(/^([^?#]*)(?:\?([^#]*))?(.*)$/s);
  return { start, query, fragment };
}

const valueIn = (url, name) => new URLSearchParams(partsOf(url).query).get(name) ?? "";

function withValue(url, name, value) {
  const { start, query, fragment } = partsOf(url);
  const pairs = query.split("&").filter(Boolean);
  const found = pairs.findIndex((written) => written.split("=")[0] === name);
  pairs.splice(found < 0 ? pairs.length : found, 1, ...(value ? [`${name}=${escaped(value)}`] : []));
  return start + (pairs.length ? "?" + pairs.join("&") : "") + fragment;
}

const pathsOf = (draft) => draft.spec.split?.map((_, i) => ["split", i, "to"]) ?? [["to"]];

export const hasCampaign = (draft) =>
  Object.keys(parameters).some((name) => valueIn(draft.get(pathsOf(draft)[0]) ?? "", name));

export function drawCampaign({ draft }) {
  const fields = Object.entries(parameters).map(([name, [label, placeholder]]) => {
    const input = el("input", { placeholder });
    input.oninput = () => {
      for (const path of pathsOf(draft)) {
        $(idOf(path)).value = withValue(draft.get(path) ?? "", name, input.value);
        draft.set(path, $(idOf(path)).value);
      }
    };
    return labelled([name], label, input);
  });
  return [
    el("small", {}, "These are added to the link's own destination, for your site's analytics."),
    pair(...fields),
  ];
}

// syncCampaign shows what the destination now holds.
export function syncCampaign(draft) {
  const url = draft.get(pathsOf(draft)[0]) ?? "";
  for (const name of Object.keys(parameters)) {
    const input = $(idOf([name]));
    if (!input || input === document.activeElement) continue;
    input.value = valueIn(url, name);
    input.disabled = !url;
  }
}
