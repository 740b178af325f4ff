// Each view has a URL. This draws the one that the URL names.

import { hrefOf, params } from "./address.js";
import { ask, server, user } from "./api.js";
import { $, el, fill, link, sentence } from "./dom.js";
import { drawState } from "./draw.js";
import { showImport } from "./import.js";
import { forgetLink, showLink } from "./link.js";
import { showList } from "./list.js";
import { showNumbers } from "./numbers.js";
import { showSignIn } from "./signin.js";
import { stopTrying } from "./try.js";

const pollMilliseconds = 500;
const views = {
  links: showList,
  import: showImport,
  numbers: showNumbers,
  try: showLink,
  edit: showLink,
  new: showLink,
  history: showLink,
  "link-numbers": showLink,
};

function viewOf(written) {
  if (Object.hasOwn(views, written.get("view"))) return written.get("view");
  return user() && !written.has("link") ? "links" : "try";
}

function reveal(view) {
  for (const part of document.querySelectorAll("[data-views]"))
    part.hidden = !part.dataset.views.split(" ").includes(view);
  $("history").hidden = true;
  $("trouble").hidden = true;
  $("dialog").close();
  fill($("view"));
  stopTrying();
}

function drawHeader(view) {
  const { hasTraffic } = server.state;
  const sections = user()
    ? [["links", "Links"], hasTraffic && ["numbers", "Numbers"], user().canWrite && ["import", "Import"]]
    : [
        ["links", "Links"],
        ["try", "Try a visitor"],
      ];
  fill(
    $("nav"),
    ...sections
      .filter(Boolean)
      .map(([name, label]) =>
        link(hrefOf({ view: name }), { id: "nav-" + name, ariaCurrent: name === view ? "page" : null }, label),
      ),
  );
  $("product").textContent = user() ? "" : "playground";
  $("sign-out").hidden = !user();
  $("who").textContent = user()?.name ?? "";
}

async function draw() {
  if (!server.state) return start();
  const view = viewOf(params());
  if (views[view] !== showLink) forgetLink();
  reveal(view);
  drawHeader(view);
  await views[view](view, params()).catch(drawTrouble);
}

function drawTrouble(error) {
  if (error.status === 401 || error.name === "AbortError") return;
  $("trouble").hidden = false;
  fill($("trouble"), sentence(error.message) + " ", el("button", { onclick: start }, "Try again"));
}

// start draws with what the server says now. The playground's files change, so it keeps asking.
async function start() {
  try {
    server.state = await ask("state");
    forgetLink();
    if (!user()) follow();
    await draw();
  } catch (error) {
    drawTrouble(error);
  }
}

let following;

function follow() {
  drawState(server.state);
  let known = server.state.revision;
  clearTimeout(following);
  following = setTimeout(async function poll() {
    const latest = await ask("state").catch(() => null);
    if (latest && latest.revision !== known) return start();
    if (!latest) drawState(null);
    known = latest?.revision;
    following = setTimeout(poll, pollMilliseconds);
  }, pollMilliseconds);
}

addEventListener("signed-out", ({ detail }) => {
  const wasSignedIn = Boolean(server.state) || $("sign-in").dataset.ended === "true";
  server.state = null;
  reveal("sign-in");
  fill($("nav"));
  $("sign-out").hidden = true;
  showSignIn(detail, wasSignedIn);
});
addEventListener("popstate", () => {
  fill($("toast"));
  draw();
});
addEventListener("redraw", start);
// The next person at this browser must not find the drafts.
$("sign-out").onsubmit = () => sessionStorage.clear();
start();
