// Asking the engine about a draft.

import { post } from "../core/api.js";
import { UNPARSED } from "../forms/source.js";

const check = (document) => post("/api/check", { document, preview: true });

/** {ok, problems, preview}. A mistake in a form must not stop the map from following the pen. */
export async function review({ document, unparsed }) {
  if (unparsed !== undefined) return { ok: false, problems: [UNPARSED] };
  const answer = await check(document);
  const { name, map, places, buildings } = document;
  for (const ground of [{ name, map, places, buildings }, { map }]) {
    if (answer.preview || answer.ground) break;
    answer.ground = (await check(ground)).preview;
  }
  return answer;
}
