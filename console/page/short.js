// Short URLs, and the destinations that people paste.

import { server, user } from "./api.js";

// shortURL returns "" for a link that has no one address, or whose host is not known.
export function shortURL({ domain, ownPath }) {
  const port = user()?.publicPort;
  if (!ownPath || (!domain && !port)) return "";
  return (domain ? "https://" + domain : `http://${location.hostname}:${port}`) + ownPath;
}

// asURL gives example.com/sale the scheme that people leave out.
export const asURL = (typed) => typed.trim().replace(/^(?=[\p{L}\d-]+(\.[\p{L}\d-]+)+(?:[/?#]|$))/u, "https://");

// domainChoices returns the [value, label] pairs of where a new link can go.
export function domainChoices() {
  const named = (server.state.domains ?? []).map((domain) => [domain, domain]);
  return user()?.isLimited ? named : [...named, ["", "any domain"]];
}

// usualDomain is the one that was last used in this browser.
export function usualDomain() {
  const choices = domainChoices().map(([domain]) => domain);
  return choices.find((domain) => domain === localStorage.getItem("domain")) ?? choices[0];
}
