// The way through the rules.
import { $, button, el, fill, percent, span } from "./dom.js";

const verdicts = { matched: "matches", missed: "no", skipped: "not reached", failed: "failed" };

export function drawFlow({ flow, link }, change) {
  fill($("flow"), ...flow.map((step, i) => drawStep(step, i, link, change)));
  if (!flow.length) $("flow").append(el("li", { className: "missed" }, "No link has this path."));
}

function drawStep(step, index, chosen, change) {
  const owner = step.link !== chosen && step.link.replace(/\*$/, "not_found");
  const name = [owner, step.rule].filter(Boolean).join(" › ") || chosen;
  const hasReason = step.result !== "skipped" && step.reason;
  const item = el("li", { className: step.result },
    el("div", {},
      el("h3", {}, name, span("verdict", verdicts[step.result])),
      el("p", { className: "when", title: step.when }, step.inWords),
      hasReason && el("small", { className: "reason" }, step.when ? "here " + step.reason : step.reason)),
    el("div", { className: "targets" }, ...drawTargets(step, index, change)),
    el("div", { className: "share" }));
  Object.assign(item.dataset, { link: step.link, rule: step.rule, counted: step.counted, status: step.status });
  return item;
}

function drawTargets({ targets, status, hasBody, result }, index, change) {
  const isTaken = result === "matched";
  if (!targets.length) {
    const text = hasBody ? `a body, with status ${status}` : `refuse with ${status}`;
    return [status && el("p", { className: isTaken ? "taken" : "" }, text)];
  }
  return targets.map(({ variant, percent: weight, bucket, to, taken }, i) => {
    const className = taken ? "taken" : "";
    if (!variant) return el("p", { className }, to);
    const be = button({
      id: `variant-${index}-${i}`,
      title: "Be a visitor who gets this variant",
      disabled: !isTaken || weight === 0,
      ariaPressed: String(taken),
      onclick: () => change({ given: { bucket: String(Number(bucket.toFixed(5))) } }),
    }, `${variant} ${percent(weight)}`);
    const line = el("p", { className }, be, to, el("small", { className: "got" }));
    line.dataset.variant = variant;
    return line;
  });
}
