// Many links at once: read by the importers, previewed by a dry run, and then stored.

import { go, nameOf } from "./address.js";
import { ask, call, user } from "./api.js";
import { $, alert, button, card, count, el, fill, menu, row, toast, whileBusy } from "./dom.js";
import { keep, keeping, newKey } from "./kept.js";
import { plainly } from "./problems.js";
import { asURL, domainChoices, usualDomain } from "./short.js";

const batchSize = 1000;
const mostLinks = 10_000;
const shownRows = 100;
const formatNames = { csv: "A spreadsheet, as CSV or pasted", urls: "Long URLs, one a line" };

export async function showImport() {
  document.title = "Import · Turnout";
  const formats = [...new Set(["csv", "urls", ...user().formats])].map((name) => [
    name,
    formatNames[name] ?? "From " + name,
  ]);
  const format = keeping(menu({ id: "import-format" }, formats, "csv"));
  const domain = menu({}, domainChoices(), usualDomain());
  const pasted = keeping(
    el("textarea", { id: "import-text", rows: 8, placeholder: "slug,url\nspring,https://example.com/sale" }),
  );
  const file = el("input", { id: "import-file", type: "file" });
  const problem = alert();
  const result = el("div", { id: "import-result" });
  const preview = async () => {
    problem.textContent = "";
    fill(result, el("progress", { ariaLabel: "Checking the links" }));
    try {
      const { links, remarks } = await read(format.value, file.files[0] ?? new Blob([pasted.value]));
      const rows = links.map((link) => ({
        body: { ...link.spec, domain: link.domain || domain.value, slug: link.slug },
      }));
      await check(rows);
      fill(result, drawPreview(rows, remarks ?? []));
    } catch (error) {
      fill(result);
      problem.textContent = plainly(error.message);
    }
  };
  fill(
    $("view"),
    el(
      "form",
      { className: "card stack", onsubmit: whileBusy(preview), oninput: () => fill(result) },
      el("h2", {}, "Import links", el("small", {}, "nothing is stored until you have seen the preview")),
      el(
        "div",
        { className: "pair" },
        el("label", {}, "What you have", format),
        el("label", {}, "Domain, for links that name none", domain),
      ),
      el("label", { className: "block" }, "Choose a file", file),
      el("label", { className: "block" }, "Or paste it here", pasted),
      problem,
      row(el("button", { id: "import-preview", className: "primary" }, "Preview")),
    ),
    result,
  );
}

const isURL = (text) => /^https?:\/\/\S+$/.test(text);

// read also takes what people copy out of a spreadsheet without its headings: a column of URLs, or names beside URLs.
async function read(format, blob) {
  if (!blob.size) throw new Error("choose a file, or paste your links");
  const byImporter = (body) => ask("import", { format }, { method: "POST", body });
  if (format !== "csv" && format !== "urls") return byImporter(blob);
  const lines = (await blob.text())
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
  const urls = lines.slice(/^[\p{L} ]+$/u.test(lines[0]) ? 1 : 0).map(asURL);
  if (format === "urls" || (urls.every(isURL) && !urls.every((url) => /[,;]/.test(url)))) {
    if (urls.length > mostLinks) throw new Error(`the console takes ${count(mostLinks, "link")} at once`);
    return { links: urls.map((to) => ({ spec: { to } })) };
  }
  const [, left = "", separator, right = ""] = lines[0]?.match(/^([^\t,;]+)([\t,;])([^\t,;]+)$/) ?? [];
  if (isURL(left.trim()) === isURL(right.trim())) return byImporter(blob);
  const headings = isURL(left.trim()) ? ["url", "slug"] : ["slug", "url"];
  const result = await byImporter(headings.join(separator) + "\n" + (await blob.text()));
  const remarks = result.remarks?.map((remark) => remark.replace(/^line (\d+)/, (_, number) => `line ${number - 1}`));
  return { ...result, remarks };
}

const batchesOf = (rows) =>
  Array.from({ length: Math.ceil(rows.length / batchSize) }, (_, i) => rows.slice(i * batchSize, (i + 1) * batchSize));
const post = (rows, query, headers) => call("POST", "links", query, { body: rows.map(({ body }) => body), headers });

// check gives each row that would be refused its problem. A refusal names only the first few, so it asks again.
async function check(rows) {
  for (let batch of batchesOf(rows)) {
    while (batch.length) {
      const refusal = await post(batch, { dry_run: true }).then(
        () => null,
        (error) => error,
      );
      if (!refusal) break;
      const placed = refusal.problems?.filter(({ index }) => index !== undefined) ?? [];
      if (!placed.length) throw refusal;
      for (const { index, message } of placed) batch[index].problem ??= plainly(message);
      batch = batch.filter(({ problem }) => !problem);
    }
  }
}

function drawPreview(rows, remarks) {
  const sound = rows.filter(({ problem }) => !problem);
  const refused = rows.filter(({ problem }) => problem);
  const batches = batchesOf(sound).map((batch) => ({ batch, key: newKey() }));
  const problem = alert();
  const progress = el("progress", { max: batches.length, value: 0, hidden: true, ariaLabel: "Storing the links" });
  const store = async () => {
    progress.hidden = false;
    try {
      for (const [i, { batch, key }] of batches.entries()) {
        await post(batch, { message: "Imported in the console" }, { "Idempotency-Key": key });
        progress.value = i + 1;
      }
      if (!refused.length) keep("import-text", undefined);
      toast(`Imported ${count(sound.length, "link")}.`);
      go({ view: "links" });
    } catch (error) {
      problem.textContent = `${plainly(error.message)}\n${count(progress.value * batchSize, "link")} stored so far. Import again to go on.`;
    }
  };
  const cell = (...children) => el("td", {}, ...children);
  const lines = [...refused, ...sound]
    .slice(0, shownRows)
    .map(({ body, problem: why }) =>
      el(
        "tr",
        {},
        cell(body.slug ? nameOf(body) : "a random name"),
        cell(body.to ?? "by its rules", why && el("p", { className: "error" }, why)),
      ),
    );
  return card(
    el(
      "h2",
      {},
      `${count(sound.length, "link")} can be imported`,
      refused.length > 0 && el("small", {}, `${refused.length} will be left out`),
    ),
    ...remarks.slice(0, shownRows).map((remark) => el("p", { className: "note" }, remark)),
    remarks.length > shownRows && el("p", { className: "note" }, `And ${remarks.length - shownRows} more remarks.`),
    sound.length > 0 &&
      row(
        button(
          { id: "import-store", className: "primary", onclick: whileBusy(store) },
          "Import " + count(sound.length, "link"),
        ),
      ),
    progress,
    problem,
    el("table", { id: "preview" }, el("tr", {}, el("th", {}, "Short name"), el("th", {}, "Destination")), ...lines),
    rows.length > shownRows && el("small", {}, `These are the first ${shownRows}.`),
  );
}
