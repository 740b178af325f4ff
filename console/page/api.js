// Questions to the server.

// server.state is the last answer to "state", or null.
export const server = { state: null };
export const user = () => server.state?.user;

export const stopped = "turnout play has stopped. Start it again, and this page will carry on.";
const away = "The server cannot be reached. Nothing that you typed is lost, so try again in a moment.";
const unreachable = () => (location.pathname.endsWith("/console/") ? away : stopped);

// request fails with an error that has the refusal's status and problems.
async function request(path, query, options) {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(unreachable());
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: unreachable() }));
  if (refusal.signIn) dispatchEvent(new CustomEvent("signed-out", { detail: refusal.signIn }));
  throw Object.assign(new Error(refusal.error), { status: response.status, problems: refusal.problems ?? [] });
}

export const ask = async (path, query = {}, options = {}) => (await request("api/" + path, query, options)).json();
export const tell = (path, value) => ask(path, {}, { method: "POST", body: JSON.stringify(value) });

// call uses the origin's HTTP API, as the person who is signed in.
export async function call(method, path, query = {}, { body, ...options } = {}) {
  const response = await request("v1/" + path, query, { method, body: JSON.stringify(body), ...options });
  const answer = response.status === 204 ? {} : await response.json();
  return { revision: Number(response.headers.get("Turnout-Revision")), ...answer };
}

export function callOn({ domain, slug }, method, action = "", query = {}, options = {}) {
  const pattern = slug !== "/" && slug.startsWith("/");
  return call(method, "links/" + encodeURIComponent(slug) + action, { domain, pattern, ...query }, options);
}

// newest wraps a job so that a slow answer is never drawn over a later one.
export function newest(job, onError) {
  let running;
  return async (...args) => {
    running?.abort();
    running = new AbortController();
    const { signal } = running;
    try {
      await job(signal, ...args);
    } catch (error) {
      if (!signal.aborted && error.name !== "AbortError") onError(error.message);
    }
  };
}
