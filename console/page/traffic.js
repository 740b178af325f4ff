// Real clicks, laid on the rules that are drawn.
import { ask } from "./api.js";
import { $, count, el, fill, percent } from "./dom.js";

const keptMilliseconds = 30_000;

// Counting may be slow, so a link is not counted again at each keystroke.
const asked = new Map();

export function forgetTraffic() {
  dropUnanswered([]);
  asked.clear();
}

// A browser has few connections to one server. Questions that hang must not take them all.
function dropUnanswered(stillWanted) {
  for (const [link, question] of asked) {
    if (question.answeredAt || stillWanted.includes(link)) continue;
    question.control.abort();
    asked.delete(link);
  }
}

function trafficOf(link) {
  if (!asked.has(link) || Date.now() - asked.get(link).answeredAt > keptMilliseconds) {
    const question = { control: new AbortController() };
    question.answer = ask("traffic", { link }, { signal: question.control.signal })
      .finally(() => (question.answeredAt = Date.now()));
    asked.set(link, question);
  }
  return asked.get(link).answer;
}

export async function drawTraffic(signal) {
  const items = [...$("flow").querySelectorAll("li[data-link]")];
  $("traffic").textContent = items.length ? "counting clicks…" : "";
  dropUnanswered(items.map((item) => item.dataset.link));
  const counted = await Promise.all(items.map((item) => trafficOf(item.dataset.link)));
  if (signal.aborted || !items.length) return;
  items.forEach((item, i) => drawShare(item, counted[i]));
  $("traffic").textContent = summary(counted[0]);
}

export function drawTrafficProblem(message) {
  $("traffic").textContent = "The clicks cannot be counted: " + message;
}

function summary({ total, gone, first, last }) {
  if (!total) return "no clicks by people";
  const days = new Set([first, last].map((seconds) => new Date(seconds * 1000).toISOString().slice(0, 10)));
  const text = `${count(total, "click")} by people, ${[...days].join(" to ")}`;
  return gone ? `${text}; ${gone.toLocaleString("en")} went to rules or variants that are gone or cannot be told apart` : text;
}

// A share that is not zero must not be rounded to it.
const shareOf = (part, whole) => (part > 0 && part < whole / 1000 ? "<0.1%" : percent((100 * part) / whole));

function drawShare(item, { total, rules }) {
  if (item.dataset.counted === "false") {
    if (item.dataset.status !== "0") fill(item.querySelector(".share"), el("small", {}, "not counted as clicks"));
    return;
  }
  if (!total) return;
  const { clicks, elsewhere, variants } = rules.find(({ rule }) => rule === item.dataset.rule) ?? { clicks: 0 };
  const bar = el("div", {});
  bar.style.width = `${(100 * clicks) / total}%`;
  fill(item.querySelector(".share"),
    el("b", {}, shareOf(clicks, total)),
    el("small", {}, count(clicks, "click")),
    el("div", { className: "bar" }, bar),
    elsewhere && el("small", { className: "note" }, `${elsewhere.toLocaleString("en")} got an earlier destination`));
  if (!clicks) return;
  for (const line of item.querySelectorAll("[data-variant]")) {
    const got = variants[line.dataset.variant] ?? 0;
    line.querySelector(".got").textContent = `got ${shareOf(got, clicks)} of this rule, ${count(got, "click")}`;
  }
}
