// The list of links.
import { $, el, fill, span } from "./dom.js";

export function drawLinks({ rows, matches, next }, choose) {
  const total = matches.toLocaleString("en");
  $("count").textContent = matches > rows.length ? `${rows.length} of ${total}` : `${total}${next ? "+" : ""} found`;
  fill($("links"), ...rows.map((link) => drawLink(link, choose)));
}

function drawLink(link, choose) {
  const { name, domain, slug, title } = link;
  const radio = el("input", { type: "radio", name: "link", id: "link-" + name, value: name });
  radio.onchange = () => choose(link);
  const path = domain ? slug.replace(/^\//, "") : slug;
  return el("label", {},
    radio,
    domain && span("soft", domain + "/"),
    slug === "*" ? "(not found)" : path,
    title && el("small", {}, title));
}

// markChosen scrolls only the list, so that the page stays where it is.
export function markChosen(name) {
  const list = $("links");
  for (const radio of list.querySelectorAll("input")) radio.checked = radio.value === name;
  const row = list.querySelector(":checked")?.parentElement;
  if (!row) return;
  const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop);
}
