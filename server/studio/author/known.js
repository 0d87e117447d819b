// The names that a world has, which its fields suggest.

import { asList, asTable } from "../forms/slot.js";
import { column } from "./sections.js";

const MOST_PLACES = 2000;

function addresses({ names, places }) {
  const all = [];
  places.parent.slice(0, MOST_PLACES).forEach((parent, place) => {
    all.push((parent < 0 ? "" : `${all[parent]}:`) + names[places.name[place]]);
  });
  return all;
}

export function knownNames(root, preview) {
  const tables = [...asList(root.at("agents").value), ...["roles", "activities"].flatMap((key) => Object.values(asTable(root.at(key).value)))];
  return {
    agents: column(root, "agents", "name"),
    roles: root.at("roles").keys(),
    goals: tables.flatMap((table) => Object.keys({ ...asTable(table?.goals), ...asTable(table?.constraints) })),
    minds: ["rules", "model", "archetype", ...root.at("models").keys()],
    conditions: ["poignancy", "at_location", "between"],
    places: preview ? addresses(preview.map) : [],
    activities: preview?.activities ?? [],
  };
}
