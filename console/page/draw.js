// What the visitor gets, and the state of the links.
import { stopped } from "./api.js";
import { $, button, el, fill, sentence, span } from "./dom.js";
import { drawFlow } from "./flow.js";
import { drawGrid } from "./grid.js";

// drawState takes null when the server does not answer.
export function drawState(state) {
  const faults = state?.faults ?? [];
  const isSound = state && !faults.length;
  $("state").hidden = false;
  $("state").textContent = state ? "following " + state.paths.join(", ") : "stopped";
  $("state").className = isSound ? "sound" : "broken";
  $("faults").hidden = isSound;
  $("faults").querySelector("h2").textContent = state ? state.trouble : stopped;
  $("faults").querySelector("pre").hidden = !faults.length;
  $("faults").querySelector("pre").textContent =
    faults.join("\n") + (state?.moreFaults ? `\nand ${state.moreFaults} more` : "");
}

export function drawProblem(message) {
  fill($("answer"), el("p", { className: "problem" }, message.startsWith("turnout") ? message : sentence(message)));
  $("details").hidden = true;
}

export function drawAnswer(answer, visit, change, onKeep) {
  const asks = answer.protected ? " asks for its password, then answers" : " answers";
  fill($("answer"),
    span(answer.status >= 400 ? "code refused" : "code", String(answer.status)),
    el("div", {},
      el("small", {}, answer.requested + asks),
      el("p", { id: "location" }, answer.summary),
      ...notesOf(answer, visit).map((note) => el("p", { className: "note" }, note))),
    onKeep && answer.kept && button({ id: "keep", onclick: () => onKeep(answer.kept) }, "Keep as a test"));
  $("details").hidden = false;
  drawContent(answer);
  drawMatch(answer.match, change);
  drawFlow(answer, change);
  drawSeen(answer, visit);
  drawGrid(answer, change);
  drawTest(onKeep ? {} : answer);
}

function notesOf({ notes, shared }, visit) {
  const all = [...(notes ?? [])];
  if (visit.withheld.length) {
    all.push(`This URL was shared without ${visit.withheld.join(" and ")}, so the sender may see another answer.`);
  } else if (shared.withheld?.length) {
    all.push(`The page's URL leaves out ${shared.withheld.join(" and ")}, which this link reads.`);
  }
  return all;
}

// The card's picture is only named, since the page loads nothing from elsewhere.
function drawContent({ card, body }) {
  $("content").hidden = !card && !body;
  if (body) {
    fill($("content"), el("h2", {}, "The body"), el("pre", { tabIndex: 0 }, body));
  } else if (card) {
    const preview = el("blockquote", {},
      el("b", {}, card.title),
      el("p", {}, card.description),
      el("small", {}, card.image));
    fill($("content"), el("h2", {}, "The card"), preview);
  }
}

function drawMatch(match, change) {
  $("match").hidden = !match;
  if (!match) return;
  const row = (name, ...value) => [el("dt", {}, name), el("dd", {}, ...value)];
  const linkTo = (link) => button({ onclick: () => change({ link, path: "", search: "" }) }, link);
  const rows = (match.captures ?? []).map(({ name, value }) => row(name, value || span("soft", "empty")));
  if (match.rest) rows.push(row("the rest", match.rest));
  if (match.cleaned) rows.push(row("cleaned", "of what a chat or mail program may have added"));
  if (match.beaten) rows.push(row("it beats", ...match.beaten.map(linkTo)));
  fill($("match"), el("h2", {}, "The path matches", el("code", {}, match.link)), el("dl", {}, ...rows.flat()));
}

// The other variables of the time only repeat now.
const repeats = ["date", "clock", "hour"];

function drawSeen({ seen, zone }, visit) {
  const chips = seen
    .filter(({ name }) => !repeats.includes(name))
    .map(({ name, value }) => span(visit.given[name] ? "given" : "", ...factInWords(name, value, zone)));
  fill($("seen"), el("small", {}, "The link sees"), ...chips);
}

function factInWords(name, value, zone) {
  if (name === "bot") return [value === "true" ? "a bot" : "a person"];
  if (name === "now") return [span("soft", "time "), `${value.slice(0, 16).replace("T", " ")} ${zone}`];
  return [span("soft", name + " "), value];
}

function drawTest({ test: text, where }) {
  $("case").hidden = !text;
  $("test").textContent = text;
  $("where").textContent = where;
  $("copy").textContent = "Copy";
  $("copy").onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      $("copy").textContent = "Copied";
    } catch {
      getSelection().selectAllChildren($("test"));
      $("copy").textContent = "Selected: copy it";
    }
  };
}
