// Talking to the server, with the API key if it wants one.

const KEY = "streamer-key";

export const hasKey = () => sessionStorage.getItem(KEY) !== null;

/** A header holds bytes, so the key is kept as its UTF-8. */
export function keepKey(key) {
  sessionStorage.setItem(KEY, String.fromCharCode(...new TextEncoder().encode(key.trim())));
}

export const forgetKey = () => sessionStorage.removeItem(KEY);

async function send(path, options = {}) {
  const headers = { ...options.headers };
  if (hasKey()) headers.Authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
  const response = await fetch(path, { ...options, headers, signal: AbortSignal.timeout(15_000) }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const error = new Error(problem.error ?? `The server answered ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

/** `route` is a template, such as "users/{user}". Values that it does not name go in the query. */
export async function get(route, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value !== null));
  const path = route.replace(/{(\w+)}/g, (_, name) => {
    if (/^\.\.?$/.test(values[name])) return "-"; // a browser would fold these out of a path
    query.delete(name);
    return encodeURIComponent(values[name]);
  });
  return (await send(`v1/${path}?${query}`)).json();
}

export async function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return (await send(`v1/${route}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export const metricsText = async () => (await send("metrics")).text();
