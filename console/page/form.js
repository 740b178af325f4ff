// The fields that describe a visit.
import { person } from "./address.js";
import { $, button, el, fill } from "./dom.js";

const common = ["country", "language", "device", "os", "now", "referrer"];
const examples = {
  language: "de or pt-BR",
  now: "2027-03-01 19:00",
  date: "2027-03-01",
  clock: "19:00",
  referrer: "t.co",
  ip: "192.0.2.1",
  bucket: "0 to 99",
};

const fields = new Map();

// setUpForm calls change with the part of the visit that the user changed, and the field if they are typing.
export function setUpForm(inputs, change) {
  const rank = ({ name }) => (common.includes(name) ? common.indexOf(name) : common.length);
  for (const input of inputs.toSorted((a, b) => rank(a) - rank(b))) addField(input, change);
  $("path").oninput = ({ target }) => change({ path: target.value }, target);
  $("headers").oninput = ({ target }) => change({ headers: target.value, withheld: [] }, target);
  $("as").onchange = ({ target }) => change({ as: target.value });
  $("clear").onclick = () => change({ ...person(), given: null });
  $("visitor").onsubmit = (event) => event.preventDefault();
}

function addField({ name, doc, choices }, change) {
  if (name === "country") choices?.sort((a, b) => a.label.localeCompare(b.label));
  const field = choices
    ? el("select", {}, new Option("not set", ""), ...choices.map(({ label, value }) => new Option(label, value)))
    : el("input", { placeholder: examples[name] ?? "" });
  field.id = "given-" + name;
  field.oninput = () => change({ given: { [name]: field.value } }, choices ? undefined : field);
  fields.set(name, field);
  const caption = name === "now" ? el("span", { id: "time-caption" }, "time") : name;
  $(common.includes(name) ? "common" : "more").append(el("label", { title: doc }, caption, field));
}

export function drawForm(visit, change) {
  for (const [name, field] of fields) setValue(field, visit.given[name] ?? "");
  setValue($("path"), visit.path);
  setValue($("headers"), visit.headers);
  setValue($("search"), visit.search);
  for (const radio of $("visitor").elements.as) radio.checked = radio.value === visit.as;
  drawChips(visit, change);
}

// Setting the same value again would move the caret.
function setValue(field, value) {
  if (field.value !== value) field.value = value;
}

// A chip stands for each value that is in force but may be out of sight.
function drawChips(visit, change) {
  const chip = (text, undo) => button({ ariaLabel: "Clear " + text, onclick: () => change(undo) }, text + " ×");
  const chips = Object.entries(visit.given)
    .filter(([name, value]) => value && (!common.includes(name) || fields.get(name)?.value !== value))
    .map(([name, value]) => chip(`${name}: ${value}`, { given: { [name]: "" } }));
  if (visit.headers.trim()) chips.push(chip("pasted headers", { headers: "", withheld: [] }));
  fill($("chips"), ...chips);
}

// drawHints adds what only the answer knows.
export function drawHints({ usualPath, zone, pasted }) {
  $("path").placeholder = usualPath;
  $("time-caption").textContent = "time in " + zone;
  $("pasted").textContent = pasted;
}
