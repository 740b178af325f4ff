// The list of links, and the field that shortens a URL.

import { go, hrefOf, nameOf, params } from "./address.js";
import { ask, call, newest, server, user } from "./api.js";
import {
  $,
  alert,
  copyButton,
  count,
  el,
  empty,
  fill,
  link,
  menu,
  row,
  sentence,
  span,
  toast,
  whileBusy,
} from "./dom.js";
import { keep, keeping, kept, newKey } from "./kept.js";
import { plainly } from "./problems.js";
import { asURL, domainChoices, shortURL, usualDomain } from "./short.js";

// allDomains is no domain's name, as "" is that of the links without one.
export const allDomains = "*";

export const badge = (state) => span("badge " + state, state);

export async function showList() {
  document.title = "Links · Turnout";
  fill(
    $("view"),
    user()?.canWrite && drawShortener(),
    el(
      "section",
      { className: "card" },
      el("h2", { className: "unseen" }, "Links"),
      drawFilters(),
      el("div", { id: "found" }, el("progress", { ariaLabel: "Loading the links" })),
    ),
  );
  await load();
}

function drawShortener() {
  const url = keeping(
    el("input", {
      id: "long-url",
      className: "grow",
      placeholder: "Paste a long URL",
      ariaLabel: "A URL to shorten",
      inputMode: "url",
    }),
  );
  const choices = domainChoices();
  const domain = menu({ ariaLabel: "Its domain", hidden: choices.length < 2 }, choices, usualDomain());
  const problem = alert();
  const shorten = async () => {
    const body = { to: asURL(url.value), domain: domain.value };
    problem.textContent = body.to ? "" : "Paste the address that the link should lead to.";
    if (!body.to) return url.focus();
    const attempt = JSON.stringify(body);
    if (kept("shortening")?.attempt !== attempt) keep("shortening", { attempt, key: newKey() });
    try {
      const made = await call("POST", "links", {}, { body, headers: { "Idempotency-Key": kept("shortening").key } });
      keep("shortening", undefined);
      keep(url.id, undefined);
      localStorage.setItem("domain", domain.value);
      const short = shortURL({ domain: made.domain, ownPath: "/" + made.slug });
      toast(el("b", {}, short || nameOf(made)), short && copyButton("Copy", short, { className: "primary" }));
      go({ view: "links" }, { replace: true });
    } catch (error) {
      url.ariaInvalid = "true";
      problem.textContent = plainly(error.problems?.[0]?.message ?? error.message);
    }
  };
  const handOver = () => {
    keep("first-url", asURL(url.value));
    keep(url.id, undefined);
  };
  return el(
    "form",
    { id: "shorten", className: "card stack", autocomplete: "off", onsubmit: whileBusy(shorten) },
    row(
      url,
      domain,
      el("button", { className: "primary" }, "Shorten"),
      link(hrefOf({ view: "new" }), { className: "button", onclick: handOver }, "More options"),
    ),
    problem,
  );
}

export function domainFilter(onchange) {
  const choices = [[allDomains, "All domains"], ...domainChoices()];
  const properties = { id: "domain-filter", ariaLabel: "Domain", hidden: choices.length < 3, onchange };
  return menu(properties, choices, params().get("domain") ?? allDomains);
}

function drawFilters() {
  const written = params();
  // All that is typed in one field is one step for Back.
  let last;
  const set =
    (name) =>
    ({ target }) => {
      const next = params();
      next.delete("cursor");
      next.set("view", "links");
      if (target.value === (name === "domain" ? allDomains : "")) next.delete(name);
      else next.set(name, target.value);
      history[last === target && target.tagName === "INPUT" ? "replaceState" : "pushState"](null, "", hrefOf(next));
      last = target;
      load();
    };
  const text = (name, label, className) =>
    el("input", {
      id: "filter-" + name,
      type: "search",
      className,
      placeholder: label,
      ariaLabel: label,
      value: written.get(name) ?? "",
      oninput: set(name),
    });
  const orders = [
    ["newest", "Newest first"],
    ["slug", "By name"],
    server.state.hasTraffic && ["clicks", "Most clicks"],
  ];
  return el(
    "div",
    { id: "filters", className: "row", role: "search" },
    text("q", "Search links", "grow"),
    text("tag", "Tag", ""),
    domainFilter(set("domain")),
    user() &&
      menu(
        { id: "sort", ariaLabel: "Order", onchange: set("sort") },
        orders.filter(Boolean),
        written.get("sort") ?? "newest",
      ),
  );
}

const load = newest(
  async (signal) => {
    const written = Object.fromEntries(params());
    const { rows, matches, next } = await ask("links", { sort: "newest", ...written }, { signal });
    if (!$("found")) return;
    const isNarrowed = ["q", "tag", "domain", "cursor"].some((name) => name in written);
    const advice = user()?.canWrite ? "Paste a URL above to make the first, or import those that you have." : "";
    fill(
      $("found"),
      el("p", { className: "unseen", role: "status" }, count(rows.length, "link") + " shown"),
      rows.length > 0 && el("ol", { id: "rows" }, ...rows.map(drawRow)),
      !rows.length &&
        (isNarrowed
          ? empty("No link matches", link(hrefOf({ view: "links" }), {}, "Show all links"))
          : empty("No links yet", advice)),
      matches > rows.length &&
        el("small", {}, `These are ${rows.length} of ${count(matches, "link")}. Search for the others.`),
      next &&
        link(
          hrefOf({ ...written, view: "links", cursor: next }),
          { className: "button", onclick: () => scrollTo(0, 0) },
          "Next page",
        ),
    );
  },
  (message) => $("found") && fill($("found"), alert(sentence(message))),
);

function drawRow(listed) {
  const { name, title, to, rules, tags, state, clicks } = listed;
  const short = shortURL(listed);
  const leads = [title, to, rules > 0 && count(rules, "rule")].filter(Boolean).join(" · ");
  return el(
    "li",
    {},
    el(
      "div",
      {},
      link(
        hrefOf({ view: user() ? "edit" : "try", link: name }),
        { className: "name" },
        name.replace(/(^|\/)\*$/, "$1(not found)"),
      ),
      ...(tags ?? []).map((tag) => link(hrefOf({ view: "links", tag }), { className: "tag" }, tag)),
      el("p", { title: leads }, leads),
    ),
    badge(state),
    clicks === undefined
      ? span("clicks")
      : link(hrefOf({ view: "link-numbers", link: name }), { className: "clicks" }, count(clicks, "click")),
    short ? copyButton("Copy", short, { ariaLabel: "Copy " + short }) : span(""),
  );
}
