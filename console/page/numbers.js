// The numbers of a link, a tag or everything. The chart comes first, since counting the rest can take long.

import { go, hrefOf } from "./address.js";
import { ask, call } from "./api.js";
import { daysAgo, drawBars, drawChart, everyDay } from "./chart.js";
import { $, alert, button, el, empty, fill, link, menu, percent, row, sentence, toast, whileBusy } from "./dom.js";
import { allDomains, domainFilter } from "./list.js";

const periods = [
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
  ["365", "Last year"],
  ["all", "All time"],
];
const headings = {
  link: "Links",
  country: "Countries",
  referrer: "Came from",
  device: "Devices",
  os: "Operating systems",
  browser: "Browsers",
  language: "Languages",
  campaign: "Campaigns",
  source: "Sources",
  medium: "Media",
  rule: "Rules",
  destination: "Destinations",
  in_app: "Inside apps",
  path: "Paths",
  domain: "Domains",
  status: "Statuses",
  pop: "Servers",
};
const countries = new Intl.DisplayNames("en", { type: "region" });

let counting;
addEventListener("popstate", () => counting?.abort());

// showNumbers is for everything, or a tag, unless it is given a stored link.
export async function showNumbers(view, written, stored) {
  counting?.abort();
  counting = new AbortController();
  const { signal } = counting;
  const period = periods.some(([value]) => value === written.get("days")) ? written.get("days") : "30";
  const query = stored ? { link: stored.name, domain: stored.domain } : filtersIn(written);
  query.since = period === "all" ? "" : daysAgo(period - 1);
  if (!stored) document.title = "Numbers · Turnout";

  const figures = el("div", { className: "figures" });
  const chart = el("div", { id: "chart" }, el("progress", { ariaLabel: "Loading the chart" }));
  const rest = el(
    "div",
    { id: "breakdowns" },
    el("p", { className: "soft" }, "Counting countries, devices and more…"),
    el("progress", { ariaLabel: "Counting" }),
  );
  const by = [...Object.keys(headings).filter((name) => !stored || !["link", "domain"].includes(name)), "variant"];
  fill(
    $("numbers"),
    drawControls(written, period, stored, () => download({ ...query, by: ["time", ...by].join() })),
    el("section", { className: "card" }, el("h2", {}, "Clicks by people"), figures, chart),
    rest,
  );

  const drawDays = (days) => {
    const total = days.reduce((sum, { clicks }) => sum + clicks, 0);
    fill(figures, figure(total, "clicks"));
    fill(
      chart,
      ...(total
        ? drawChart(everyDay(days, query.since))
        : [empty("No clicks in this period", "Clicks show here moments after somebody opens a link.")]),
    );
  };
  try {
    if (!stored) drawDays((await ask("days", query, { signal })) ?? []);
    const asked = { ...query, by: (stored ? ["time", ...by] : by).join(), interval: "day", limit: 10 };
    const report = await call("GET", "stats", asked, { signal });
    if (stored) drawDays(report.by.time);
    figures.append(
      figure(report.visitors, report.estimated ? "visitors, roughly" : "visitors"),
      figure(report.bots_left_out, "by bots, left out"),
    );
    fill(
      rest,
      report.total > 0 &&
        el("div", { className: "breakdowns" }, ...drawSplits(report.by.variant), ...drawBreakdowns(report.by)),
    );
  } catch (error) {
    if (signal.aborted) return;
    chart.querySelector("progress")?.remove();
    fill(rest, alert(sentence(error.message)));
  }
}

const figure = (value, label) => el("p", { className: "soft" }, el("b", {}, value.toLocaleString("en")), label);

const filtersIn = (written) => Object.fromEntries([...written].filter(([name]) => name === "tag" || name === "domain"));

function drawControls(written, period, stored, onDownload) {
  const set =
    (name, none) =>
    ({ target }) => {
      const next = new URLSearchParams(written);
      if (target.value.trim() === none) next.delete(name);
      else next.set(name, target.value.trim());
      go(next);
    };
  return row(
    menu({ id: "period", ariaLabel: "Period", onchange: set("days") }, periods, period),
    !stored && domainFilter(set("domain", allDomains)),
    !stored &&
      el("input", {
        id: "numbers-tag",
        type: "search",
        placeholder: "Only this tag",
        ariaLabel: "Only this tag",
        value: written.get("tag") ?? "",
        onchange: set("tag", ""),
      }),
    button({ id: "csv", onclick: whileBusy(onDownload) }, "Download CSV"),
  );
}

async function download(query) {
  toast("Counting for the CSV file…");
  try {
    const { output } = await call("POST", "stats", { ...query, format: "csv" });
    link(URL.createObjectURL(new Blob([output], { type: "text/csv" })), { download: "clicks.csv" }).click();
    fill($("toast"));
  } catch (error) {
    toast(sentence(error.message));
  }
}

const block = (title, ...children) => el("section", { className: "card" }, el("h2", {}, ...title), ...children);

function drawSplits(rows = []) {
  const splits = Map.groupBy(rows, (variant) => JSON.stringify([variant.link, variant.rule]));
  const labelOf = ({ value, weight }) => value + (weight === undefined ? "" : `, set to get ${percent(weight)}`);
  return [...splits.values()].map((variants) =>
    block(["Split", el("small", {}, `${variants[0].link} › ${variants[0].rule}`)], drawBars(variants, labelOf)),
  );
}

function drawBreakdowns(by) {
  const labelOf =
    (name) =>
    ({ value }) => {
      if (name === "link") return link(hrefOf({ view: "link-numbers", link: value }), {}, value);
      if (name === "country" && /^[A-Z]{2}$/.test(value)) return countries.of(value);
      return value || (name === "referrer" ? "Directly" : "None or unknown");
    };
  return Object.entries(headings)
    .filter(([name]) => by[name]?.some(({ value }) => value))
    .map(([name, heading]) => block([heading], drawBars(by[name], labelOf(name))));
}
