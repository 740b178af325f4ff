// Questions to turnout play.

export const stopped = "turnout play has stopped. Start it again, and this page will carry on.";

export async function ask(path, query = {}, options = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(stopped);
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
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
