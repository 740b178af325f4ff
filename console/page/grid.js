// The answer for every country on each kind of device.
import { $, button, el, fill, percent, span } from "./dom.js";

const namedCountries = 3;
const tints = 6;
const pages = { body: "a body", card: "the card", open: "tries the app", json: "JSON" };
const moves = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export function drawGrid({ grid, seen }, change) {
  const { devices, rows, cleared } = grid;
  const answers = [...new Set((rows ?? []).flatMap((row) => row.cells.map(keyOf)))];
  $("everyone").hidden = answers.length < 2;
  if (answers.length < 2) return;
  const visitor = Object.fromEntries(seen.map(({ name, value }) => [name, value]));
  const blanks = Object.fromEntries(cleared.map((name) => [name, ""]));
  const body = rows.map(({ countries, cells }, y) => {
    const own = countries.find(({ value }) => value === (visitor.country ?? ""));
    const place = own ? { country: own.value } : { ...blanks, country: countries[0].value };
    const buttons = cells.map((cell, x) => {
      const { given } = devices[x];
      return button({
        id: `cell-${y}-${x}`,
        tabIndex: -1,
        className: cell.status >= 400 ? "refused" : "tint-" + (answers.indexOf(keyOf(cell)) % tints),
        ariaCurrent: String(Boolean(own) && Object.entries(given).every(([name, value]) => visitor[name] === value)),
        onclick: () => change({ given: { ...place, ...given } }),
        onkeydown: (event) => move(event, y, x),
        onfocus: ({ target }) => makeTabStop(target),
      }, ...drawCell(cell));
    });
    const title = countries.map(({ value }) => value).join(" ");
    const heading = el("th", { scope: "row", title }, rowName(countries, y === rows.length - 1, rows.length === 1));
    return el("tr", {}, heading, ...buttons.map((cell) => el("td", {}, cell)));
  });
  const head = el("tr", {}, el("td", {}), ...devices.map(({ name }) => el("th", { scope: "col" }, name)));
  fill($("grid"), head, ...body);
  const find = (selector) => $("grid").querySelector(selector);
  makeTabStop(find(":focus") ?? find('[aria-current="true"]') ?? $("cell-0-0"));
}

const keyOf = ({ kind, status, targets }) => JSON.stringify([kind, status, targets]);

function drawCell({ rule, kind, status, targets }) {
  const name = rule || (status === 404 ? "not found" : "error");
  const lines = targets.map(({ variant, percent: weight, to }) =>
    span("", variant && el("b", {}, percent(weight) + " "), ...breakable(to.replace(/^https:\/\//, ""))));
  return [
    el("b", {}, name, targets.length > 1 && " · split"),
    pages[kind] && el("i", {}, pages[kind]),
    status >= 400 && span("", String(status)),
    ...lines,
  ];
}

// breakable lets a URL wrap between its parts.
const breakable = (url) => url.split(/(?=[/?&.])/).flatMap((part) => [part, el("wbr", {})]);

function rowName(countries, isRest, isOnly) {
  if (isRest) return isOnly ? "Every country" : "Everywhere else";
  const names = countries.map(({ label }) => label || "Unknown");
  if (names.length <= namedCountries) return names.join(", ");
  return `${names.slice(0, 2).join(", ")} and ${names.length - 2} more`;
}

// The grid is one tab stop, and the arrow keys move inside it.
function makeTabStop(cell) {
  for (const other of $("grid").querySelectorAll("button")) other.tabIndex = other === cell ? 0 : -1;
}

function move(event, y, x) {
  if (!moves[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down, right] = moves[event.key];
  $(`cell-${y + down}-${x + right}`)?.focus();
}
