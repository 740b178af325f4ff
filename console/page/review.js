// Before a write, who it would send elsewhere. After it, a way back.

import { redraw } from "./address.js";
import { call, callOn } from "./api.js";
import {
  $,
  alert,
  button,
  closeButton,
  count,
  el,
  openDialog,
  percent,
  row,
  sentence,
  toast,
  whileBusy,
} from "./dom.js";
import { keep, keeping } from "./kept.js";
import { plainly } from "./problems.js";

const shownDifferences = 30;
const refusals = { 403: "refused", 404: "not found", 410: "gone", 451: "not available here" };

function inWords(answer) {
  const gets = answer.description || answer.to || refusals[answer.status] || "status " + answer.status;
  return (
    gets +
    (answer.protected ? ", behind a password" : "") +
    (answer.max_visits ? `, for ${count(answer.max_visits, "visit")}` : "")
  );
}

const countries = new Intl.DisplayNames("en", { type: "region" });

// withNames spells out the countries and the signs in a description of visitors.
const withNames = (who) =>
  who
    .replace(/\bin [A-Z]{2}\b((, | or )[A-Z]{2}\b)*/g, (list) =>
      list.replace(/[A-Z]{2}/g, (code) => countries.of(code)),
    )
    .replaceAll(" == ", " is ")
    .replaceAll(" != ", " is not ");

function drawDifference({ link, who, before, after, note }, namesLink) {
  const statuses = before.to && after.to && before.status !== after.status;
  const line = (label, answer) =>
    el("p", {}, el("span", { className: "soft" }, label), inWords(answer), statuses && ` (${answer.status})`);
  return el(
    "li",
    {},
    el("b", {}, sentence(withNames(who)), namesLink && ` at ${link}`),
    line("Until now: ", before),
    line("From now on: ", after),
    note && el("small", {}, note),
  );
}

function drawShare({ total, changed, unjudged }) {
  if (!total)
    return el("p", { className: "soft" }, "Nobody has clicked it yet, so there is no traffic to compare with.");
  const share = changed > 0 && changed < total / 1000 ? "Under 0.1%" : percent((100 * changed) / total);
  const bar = el("div", {});
  bar.style.width = `${(100 * changed) / total}%`;
  return el(
    "div",
    { id: "share" },
    el(
      "p",
      { className: "headline" },
      el("b", {}, share),
      ` of real traffic: ${changed.toLocaleString("en")} of the last `,
      `${count(total, "click")} would have got another answer.`,
    ),
    el("div", { className: "bar" }, bar),
    unjudged > 0 &&
      el(
        "small",
        {},
        `${count(unjudged, "click")} cannot be judged, since clicks do not keep all that the rules read.`,
      ),
  );
}

function drawEffect({ equal, differences, unproven, clicks }, isNew) {
  if (equal) return [el("p", { className: "headline" }, "Every visitor gets the same answer as before.")];
  const namesLinks = new Set(differences.map(({ link }) => link)).size > 1;
  const more = differences.length - shownDifferences;
  return [
    clicks && !isNew && drawShare(clicks),
    el(
      "ol",
      { className: "effect", tabIndex: 0, ariaLabel: "Who gets another answer" },
      ...differences.slice(0, shownDifferences).map((difference) => drawDifference(difference, namesLinks)),
      more > 0 && el("li", {}, `And ${more} more.`),
      ...unproven.map(({ reason }) => el("li", {}, `Others may be affected too: ${reason}.`)),
    ),
  ];
}

// review shows a dry run's answer. carryOut returns {text, revision}, or nothing if it has opened another review.
export function review({ title, confirm, tried, remark, tests, isNew, note, carryOut }) {
  const why = keeping(el("input", { id: "why-" + encodeURIComponent(note), maxLength: 1000, autocomplete: "off" }));
  const problem = alert();
  const submit = async () => {
    try {
      const done = await carryOut(why.value);
      if (!done) return;
      keep(why.id, undefined);
      $("dialog").close();
      toast(done.text, done.revision && button({ id: "undo", onclick: whileBusy(() => undo(done.revision)) }, "Undo"));
    } catch (error) {
      problem.textContent = plainly(error.message);
    }
  };
  openDialog(
    title,
    remark && el("p", { className: "notice" }, remark),
    ...drawEffect(tried.effect, isNew),
    tests > 0 && el("p", {}, tests === 1 ? "✓ Its test passes." : `✓ Its ${tests} tests pass.`),
    ...(tried.warnings ?? []).map(({ message }) => el("p", { className: "note" }, plainly(message))),
    el(
      "form",
      { className: "stack", onsubmit: whileBusy(submit) },
      el("label", {}, "Why? This goes into the history, and may be empty", why),
      problem,
      row(el("button", { id: "confirm", className: "primary" }, confirm), closeButton("Cancel")),
    ),
  );
  why.focus();
}

function explain(error) {
  const isOutdated = error.message.includes("has changed since");
  if (error.status !== 401)
    toast(isOutdated ? "It has been changed again since. Undo the later change first." : plainly(error.message));
}

const revert = (revision, query) => call("POST", `revisions/${revision}/revert`, query);

async function undo(revision) {
  try {
    await revert(revision, { message: "Undone in the console" });
    toast("Undone.");
    redraw();
  } catch (error) {
    explain(error);
  }
}

// reviewUndo takes how many links the revision changed.
export async function reviewUndo(revision, links) {
  const tried = await revert(revision, { dry_run: true, clicks: true }).catch(explain);
  if (!tried) return;
  review({
    title: `Undo revision ${revision}?`,
    confirm: "Undo",
    tried,
    note: "undo",
    remark: links > 1 && `That revision changed ${count(links, "link")}, and this undoes it for all of them.`,
    async carryOut(message) {
      const done = await revert(revision, { message });
      redraw();
      return { text: "Undone.", revision: done.revision };
    },
  });
}

const takeDowns = {
  block: { method: "POST", path: "/block", verb: "Block", text: "Blocked. Only Unblock lifts that." },
  unblock: { method: "DELETE", path: "/block", verb: "Unblock", text: "Unblocked." },
  delete: { method: "DELETE", path: "", verb: "Delete", text: "Deleted.", canUndo: true },
};

export async function reviewTakeDown(stored, action) {
  const { method, path, verb, text, canUndo } = takeDowns[action];
  const options = canUndo ? { headers: { "If-Match": `"${stored.digest}"` } } : {};
  const tried = await callOn(stored, method, path, { dry_run: true, clicks: true }, options).catch(explain);
  if (!tried) return;
  review({
    title: `${verb} ${stored.name}?`,
    confirm: verb,
    tried,
    note: action,
    remark: canUndo && stored.fromFiles && "It comes from link files, whose next apply stops until they agree.",
    async carryOut(message) {
      const { revision } = await callOn(stored, method, path, { message }, options);
      redraw();
      return { text, revision: canUndo && revision };
    },
  });
}
