// A visit is the whole form. The tab's history keeps all of it, for reload and Back.
// The URL keeps only what the server says can be shared, which is never a cookie or a credential.

const pinPrefix = "given.";

export const person = () => ({ as: "", given: {}, headers: "", withheld: [] });

export function recall() {
  if (history.state) return history.state;
  const params = new URLSearchParams(location.hash.slice(1));
  const visit = { ...person(), search: "", withheld: params.getAll("withheld") };
  for (const key of ["link", "path", "as", "headers"]) visit[key] = params.get(key) ?? "";
  for (const [key, value] of params) {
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
  const params = new URLSearchParams();
  for (const key of ["link", "path", "as"]) {
    if (shared[key]) params.set(key, shared[key]);
  }
  for (const [name, value] of Object.entries(shared.given)) params.set(pinPrefix + name, value);
  if (shared.headers) params.set("headers", shared.headers);
  for (const name of shared.withheld ?? []) params.append("withheld", name);
  history.replaceState(visit, "", "#" + params);
}
