// A visit is the whole form. The tab's history keeps all of it, for reload and Back.
// The URL keeps only what the server says can be shared, which is never a cookie or a credential.

export const params = () => new URLSearchParams(location.hash.slice(1));
export const hrefOf = (values) => "#" + new URLSearchParams(values);

// nameOf is what the pages call a link that the API has returned.
export const nameOf = ({ domain, slug }) => (domain ? `${domain}/${slug.replace(/^\//, "")}` : slug);

// go draws a view, again if it is the one that is shown.
export function go(values, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", hrefOf(values));
  redraw();
}

export const redraw = () => dispatchEvent(new Event("redraw"));

const pinPrefix = "given.";

export const person = () => ({ as: "", given: {}, headers: "", withheld: [] });

export function recall() {
  if (history.state) return history.state;
  const written = params();
  const visit = { ...person(), search: "", withheld: written.getAll("withheld") };
  for (const key of ["link", "path", "as", "headers"]) visit[key] = written.get(key) ?? "";
  for (const [key, value] of written) {
    if (key.startsWith(pinPrefix)) visit.given[key.slice(pinPrefix.length)] = value;
  }
  return visit;
}

// remember makes a step that Back undoes, or else amends the last step.
export function remember(visit, isNewStep) {
  if (isNewStep) history.pushState(visit, "");
  else history.replaceState(visit, "");
}

export function share(visit, shared) {
  const written = new URLSearchParams(params().has("view") ? { view: params().get("view") } : {});
  for (const key of ["link", "path", "as"]) {
    if (shared[key]) written.set(key, shared[key]);
  }
  for (const [name, value] of Object.entries(shared.given)) written.set(pinPrefix + name, value);
  if (shared.headers) written.set("headers", shared.headers);
  for (const name of shared.withheld ?? []) written.append("withheld", name);
  history.replaceState(visit, "", "#" + written);
}
