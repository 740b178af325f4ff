// Trying a visitor. The state is one visit. Each change remembers it, asks the server and draws the answer.

import { recall, remember, share } from "./address.js";
import { ask, newest, server } from "./api.js";
import { $ } from "./dom.js";
import { drawAnswer, drawProblem } from "./draw.js";
import { drawForm, drawHints, setUpForm } from "./form.js";
import { drawLinks, markChosen } from "./links.js";
import { incomplete } from "./problems.js";
import { drawTraffic, drawTrafficProblem } from "./traffic.js";

let visit = recall();
// page is null in other views. It has the editor's draft and onKeep, or else onChosen.
let page = null;
let asking;
let nothingFound = false;
// typedIn is the field of the last change. All that is typed there is one step for Back.
let typedIn;

// change takes a part of the visit. Its pins are added to the others, unless they are null.
function change(part, field) {
  const searchChanged = "search" in part && part.search !== visit.search;
  visit = { ...visit, ...part, given: part.given === null ? {} : { ...visit.given, ...part.given } };
  remember(visit, !field || field !== typedIn);
  typedIn = field;
  drawForm(visit, change);
  if (searchChanged) list(field === $("search"));
  else show();
}

const choose = ({ name, path }) => change({ link: name, path: path || keptQuery() });

// A query belongs to the visitor, and so goes along to another link.
const keptQuery = () => visit.path.match(/\?.*/)?.[0] ?? "";

const list = newest(async (signal, takeBest) => {
  const found = await ask("links", { q: visit.search, chosen: visit.link }, { signal });
  if (!page) return;
  const [best] = found.rows;
  nothingFound = !best && visit.search.trim() !== "";
  if (best && (!visit.link || (takeBest && visit.search.trim()))) {
    visit = { ...visit, link: best.name, path: best.path || (visit.link ? keptQuery() : visit.path) };
    remember(visit, false);
    drawForm(visit, change);
  }
  drawLinks(found, choose);
  await show();
}, drawProblem);

const showTraffic = newest(drawTraffic, drawTrafficProblem);

const show = newest(async (signal) => {
  if (!page) return;
  if (!page.draft) {
    page.onChosen(nothingFound ? "" : visit.link);
    if (nothingFound) return drawProblem(`No link matches “${visit.search.trim()}”.`);
    if (!visit.link) return drawProblem("There are no links to try yet.");
  }
  const asked = visit;
  const body = JSON.stringify({ ...asked, draft: page.draft });
  const answer = await ask("visit", {}, { method: "POST", body, signal });
  if (asked !== visit || !page) return; // a search, or Back, is about to show another
  share(visit, answer.shared);
  markChosen(answer.link);
  if (page.isBlank?.()) return drawProblem("Give it a destination, and see here who goes where.");
  if (answer.problem) return drawProblem(page.draft ? incomplete(answer.problem) : answer.problem);
  drawHints(answer);
  drawAnswer(answer, visit, change, page.onKeep);
  if (server.state?.hasTraffic && visit.link) showTraffic();
}, drawProblem);

export const tryAgain = show;

// variables returns those that rules can read.
export function variables() {
  asking ??= ask("inputs").then(
    (inputs) => {
      setUpForm(inputs, change);
      return inputs;
    },
    (error) => {
      asking = undefined;
      throw error;
    },
  );
  return asking;
}

export async function startTrying(options) {
  page = options;
  visit = recall();
  typedIn = undefined;
  await variables();
  drawForm(visit, change);
  await (options.draft ? show() : list(false));
}

export function stopTrying() {
  page = null;
}

$("search").oninput = ({ target }) => change({ search: target.value }, target);
document.addEventListener("focusout", () => {
  typedIn = undefined;
});
