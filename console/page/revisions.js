// A link's history at the origin.
import { ask, newest, user } from "./api.js";
import { $, button, el, fill, sentence, span } from "./dom.js";
import { reviewUndo } from "./review.js";

let shown;

export function forgetRevisions() {
  shown = undefined;
}

export function drawRevisions(link) {
  $("history").hidden = !link;
  if (!link || link === shown) return;
  shown = link;
  fill($("revisions"), note("Asking the origin…"));
  load(link);
}

const load = newest(
  async (signal, link) => fill($("revisions"), ...itemsOf(await ask("history", { link }, { signal }))),
  (message) => fill($("revisions"), note(sentence(message))),
);

const note = (text) => el("li", { className: "soft" }, text);

function itemsOf({ revisions, more }) {
  return [...revisions.map(drawRevision), more && note("turnout log shows the older revisions.")];
}

function drawRevision({ number, time, author, message, change, effect, links, canUndo }) {
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return el("li", {},
    el("h3", {}, "Revision " + number, span("verdict", change), el("small", {}, `${author}, ${when}`),
      canUndo && user()?.canWrite &&
        button({ ariaLabel: "Undo revision " + number, onclick: () => reviewUndo(number, links) }, "Undo…")),
    message && el("p", {}, message),
    effect && el("pre", { tabIndex: 0 }, effect));
}
