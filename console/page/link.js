// One link's heading, with its tabs and what can be done to it.

import { hrefOf } from "./address.js";
import { ask, server, user } from "./api.js";
import { $, button, closeButton, copyButton, count, el, fill, link, openDialog, row } from "./dom.js";
import { showEditor } from "./editor.js";
import { badge } from "./list.js";
import { showNumbers } from "./numbers.js";
import { reviewTakeDown } from "./review.js";
import { drawRevisions, forgetRevisions } from "./revisions.js";
import { shortURL } from "./short.js";
import { forgetTraffic } from "./traffic.js";
import { startTrying } from "./try.js";

// opened has the name that was last asked for, and the promise of its link, which is null if there is none.
let opened;
let drawing = 0;

export function forgetLink() {
  opened = undefined;
  drawing++;
  forgetRevisions();
  forgetTraffic();
}

function open(name) {
  if (opened?.name !== name) {
    const loading = ask("link", { link: name }).catch((error) => {
      if (error.status === 404) return null;
      opened = undefined;
      throw error;
    });
    opened = { name, loading };
  }
  return opened.loading;
}

export async function showLink(view, written) {
  const name = written.get("link") ?? "";
  const turn = ++drawing;
  $("columns").className = view === "try" ? "" : "editing";
  fill($("editor"));
  if (view === "try") return startTrying({ onChosen: showChosen });
  if (view === "new") {
    document.title = "New link · Turnout";
    fill($("heading"), el("h2", {}, "New link"));
    return showEditor(null, true);
  }
  const stored = await open(name);
  if (turn !== drawing) return;
  drawHeading(view, name, stored);
  if (view === "history" || !stored) {
    $("columns").hidden = true;
    if (server.state.hasHistory) drawRevisions(name);
  } else if (view === "edit") {
    await showEditor(stored, mayChange(stored));
  } else {
    await showNumbers(view, written, stored);
  }
}

async function showChosen(name) {
  const turn = ++drawing;
  if (server.state.hasHistory && !user()) drawRevisions(name);
  const stored = name && (await open(name).catch(() => null));
  if (turn !== drawing) return;
  if (stored) drawHeading("try", stored.name, stored);
  else fill($("heading"));
}

const mayChange = ({ owner }) => Boolean(user()?.canWrite) && [owner, ""].includes(user().owner);

function drawHeading(view, name, stored) {
  document.title = `${name} · Turnout`;
  if (!stored) {
    fill(
      $("heading"),
      el("h2", {}, name),
      el("p", { className: "notice" }, "There is no such link. If it was deleted, Undo in its history brings it back."),
    );
    return;
  }
  const { hasTraffic, hasHistory } = server.state;
  const tabs = [
    ["edit", mayChange(stored) ? "Edit" : "Settings"],
    ["try", "Try a visitor"],
    user() && hasTraffic && ["link-numbers", "Numbers"],
    hasHistory && ["history", "History"],
  ];
  const short = shortURL(stored);
  const isOperator = user()?.canWrite && !user().owner;
  const act = (action, label, className = "") =>
    button({ id: action, className, onclick: () => reviewTakeDown(stored, action) }, label);
  fill(
    $("heading"),
    row(
      el(
        "h2",
        {},
        name,
        badge(stored.state),
        stored.visitsLeft !== undefined && el("small", {}, count(stored.visitsLeft, "visit") + " left"),
      ),
      short && copyButton("Copy link", short),
      short && button({ id: "qr", onclick: () => showQR(short) }, "QR code"),
      isOperator && (stored.state === "blocked" ? act("unblock", "Unblock…") : act("block", "Block…")),
      mayChange(stored) && act("delete", "Delete…", "danger"),
    ),
    el(
      "nav",
      { className: "tabs", ariaLabel: "This link" },
      ...tabs
        .filter(Boolean)
        .map(([tab, label]) =>
          link(
            hrefOf({ view: tab, link: name }),
            { id: "tab-" + tab, ariaCurrent: tab === view ? "page" : null },
            label,
          ),
        ),
    ),
    view === "edit" && drawOwnership(stored),
  );
}

function drawOwnership(stored) {
  const notice = (...children) => el("p", { className: "notice" }, ...children);
  if (stored.fromFiles) {
    return notice(
      `This link comes from link files, of the owner “${stored.owner}”. If it is changed here, their next apply stops until they agree. `,
      button({ id: "show-yaml", onclick: () => showYAML(stored.yaml) }, "Its YAML"),
    );
  }
  return (
    user()?.canWrite && !mayChange(stored) && notice(`This link belongs to ${stored.owner}, so you can only read it.`)
  );
}

function showYAML(text) {
  openDialog(
    "For your link files",
    el("pre", { tabIndex: 0 }, text),
    row(copyButton("Copy", text), closeButton("Close")),
  );
}

function showQR(url) {
  const address = (format) => "api/qr?" + new URLSearchParams({ url, format });
  const download = (format) =>
    link(address(format), { className: "button", download: "qr." + format }, "Download " + format.toUpperCase());
  openDialog(
    "QR code",
    el("img", { className: "qr", src: address("svg"), alt: "The QR code of " + url }),
    el("p", {}, url),
    row(download("png"), download("svg"), closeButton("Close")),
  );
}
