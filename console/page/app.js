// The page's state is one visit. Each change remembers it, asks the server and draws the answer.
import { recall, remember, share } from "./address.js";
import { drawAnswer, drawProblem, drawState } from "./draw.js";
import { ask, newest } from "./api.js";
import { $ } from "./dom.js";
import { drawForm, drawHints, setUpForm } from "./form.js";
import { drawLinks, markChosen } from "./links.js";
import { drawRevisions, forgetRevisions } from "./revisions.js";
import { drawTraffic, drawTrafficProblem, forgetTraffic } from "./traffic.js";

const pollMilliseconds = 500;

let visit = recall();
// state is the server's, or null while it does not answer.
let state = null;
let hasForm = false;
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
  if (state?.hasHistory) drawRevisions(!nothingFound && visit.link);
  if (nothingFound) return drawProblem(`No link matches “${visit.search.trim()}”.`);
  if (!visit.link) return drawProblem("There are no links to try yet.");
  const asked = visit;
  const answer = await ask("visit", {}, { method: "POST", body: JSON.stringify(asked), signal });
  if (asked !== visit) return; // a search, or Back, is about to show another
  share(visit, answer.shared);
  markChosen(answer.link);
  document.title = visit.link + " · Turnout playground";
  if (answer.problem) return drawProblem(answer.problem);
  drawHints(answer);
  drawAnswer(answer, visit, change);
  if (state?.hasTraffic) showTraffic();
}, drawProblem);

async function follow() {
  try {
    if (!hasForm) {
      setUpForm(await ask("inputs"), change);
      drawForm(visit, change);
      hasForm = true;
    }
    const latest = await ask("state");
    if (latest.revision !== state?.revision) {
      state = latest;
      drawState(state);
      forgetTraffic();
      forgetRevisions();
      await list(false);
    }
  } catch {
    state = null;
    drawState(null);
  }
  setTimeout(follow, pollMilliseconds);
}

$("search").oninput = ({ target }) => change({ search: target.value }, target);
document.addEventListener("focusout", () => {
  typedIn = undefined;
});
window.onpopstate = () => {
  visit = recall();
  typedIn = undefined;
  drawForm(visit, change);
  list(false);
};
follow();
