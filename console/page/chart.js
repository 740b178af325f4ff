// Charts. Each also says its numbers as text.

import { count, el, percent, span } from "./dom.js";

const dayMilliseconds = 24 * 60 * 60 * 1000;
const mostBars = 120;

export const daysAgo = (days) => new Date(Date.now() - days * dayMilliseconds).toISOString().slice(0, 10);

// everyDay gives the days without clicks their rows, from since or else from the first that has any.
export function everyDay(rows, since) {
  const clicks = new Map(rows.map((day) => [day.value, day.clicks]));
  const length = Math.floor((Date.now() - Date.parse(since || rows[0].value)) / dayMilliseconds) + 1;
  return Array.from({ length }, (_, i) => daysAgo(length - 1 - i)).map((value) => ({
    value,
    clicks: clicks.get(value) ?? 0,
  }));
}

// joined has each bar stand for as many days as it takes to fit.
function joined(days) {
  const each = Math.ceil(days.length / mostBars);
  return Array.from({ length: Math.ceil(days.length / each) }, (_, i) => {
    const some = days.slice(i * each, (i + 1) * each);
    const value = some.length > 1 ? `${some[0].value} to ${some.at(-1).value}` : some[0].value;
    return { value, clicks: some.reduce((sum, day) => sum + day.clicks, 0) };
  });
}

export function drawChart(days) {
  const rows = joined(days);
  const highest = Math.max(...rows.map(({ clicks }) => clicks));
  const bars = rows.map(({ value, clicks }) => {
    const bar = el("div", { title: `${value}: ${count(clicks, "click")}` });
    bar.style.height = `${(100 * clicks) / highest}%`;
    return bar;
  });
  const summary = `The highest bar is ${count(highest, "click")}`;
  return [
    el("small", {}, summary + ". Days are in UTC."),
    el(
      "div",
      {
        className: rows.length > 60 ? "chart" : "chart sparse",
        role: "img",
        ariaLabel: "Clicks over time. " + summary,
      },
      ...bars,
    ),
    el("small", { className: "axis" }, span("", days[0].value), span("", days.at(-1).value)),
    el(
      "details",
      {},
      el("summary", {}, "As a list"),
      el(
        "ol",
        { className: "bars" },
        ...rows
          .filter(({ clicks }) => clicks)
          .map(({ value, clicks }) => el("li", {}, span("", value), span("", count(clicks, "click")))),
      ),
    ),
  ];
}

// drawBars takes rows of stats, and a function that names one.
export function drawBars(rows, labelOf) {
  return el(
    "ol",
    { className: "bars" },
    ...rows.map((each) => {
      const bar = el("div", {});
      bar.style.width = `${each.share}%`;
      return el(
        "li",
        {},
        span("", labelOf(each)),
        span("", el("b", {}, each.clicks.toLocaleString("en")), " ", el("small", {}, percent(each.share))),
        el("div", { className: "bar" }, bar),
      );
    }),
  );
}
