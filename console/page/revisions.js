// A link's history at the origin.
import { ask, newest } from "./api.js";
import { $, el, fill, sentence, span } from "./dom.js";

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

function drawRevision({ number, time, author, message, change, effect }) {
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return el("li", {},
    el("h3", {}, "Revision " + number, span("verdict", change), el("small", {}, `${author}, ${when}`)),
    message && el("p", {}, message),
    effect && el("pre", {}, effect));
}
