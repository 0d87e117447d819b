// The server's JSON routes. A token travels in the cookie that opening /?token=TOKEN sets.

const UNREACHABLE = "The server does not answer. Check that townsfolk serve is still running.";

/** `status` is 0 if no answer came. Each of `problems` is {field, message, mend}. */
export class ApiError extends Error {
  constructor(message, status = 0, problems = []) {
    super(message);
    Object.assign(this, { status, problems });
  }
}

/** A template tag that escapes what is put in: path`/api/worlds/${name}`. */
export const path = (parts, ...values) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Relative to the page, so that the studio also works under a proxy's prefix. */
export function address(route, query = {}) {
  const url = new URL(`.${route}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) url.searchParams.set(name, value);
  }
  return url;
}

export const get = (route, query) => request("GET", address(route, query));
export const post = (route, body, signal) => request("POST", address(route), body, signal);
export const put = (route, body) => request("PUT", address(route), body);
export const remove = (route) => request("DELETE", address(route));

async function request(method, url, body, signal) {
  const sent = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  let response, text;
  try {
    response = await fetch(url, { method, signal, ...sent });
    text = await response.text();
  } catch {
    throw new ApiError(UNREACHABLE);
  }
  const isJson = response.headers.get("content-type")?.includes("json");
  const answer = isJson && text ? JSON.parse(text) : null;
  if (response.ok) return answer;
  const message = answer?.message ?? `The server failed with status ${response.status}. See its log.`;
  throw new ApiError(message, response.status, answer?.problems);
}
