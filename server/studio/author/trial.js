import { get, path, post, remove } from "../core/api.js";

const LAST = "townsfolk.trial";

/** Play a document, saved or not, in Watch. It takes the place of the last trial, since runs are limited. */
export async function tryOut(document) {
  const last = sessionStorage.getItem(LAST);
  if ((await get("/api/runs")).some(({ id }) => id === last)) await remove(path`/api/runs/${last}`);
  const { id } = await post("/api/runs", { document });
  sessionStorage.setItem(LAST, id);
  await post(path`/api/runs/${id}/play`, {});
  location.hash = path`#/watch/${id}`;
}
