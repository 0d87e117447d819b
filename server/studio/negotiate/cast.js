// The agents of a simulation: who plays each, and whose figures may be shown.

import { COLOURS } from "../core/chart.js";
import { isOver, mindInWords } from "./words.js";

const listed = new Intl.ListFormat("en");

export function castOf({ players, seats, by_model: byModel, model_name: model }, config, record) {
  const agents = config.agents.map(({ name }) => String(name).trim());
  // 0.1.0 stored no players.
  const mindOf = (agent) => (seats.includes(agent) ? "person" : players[agent] ?? (byModel ? "model" : "rules"));
  const playerOf = (agent) => mindInWords(mindOf(agent), model);
  const hasSecrets = () => seats.length > 0 && seats.length < agents.length && !isOver(record.status);

  /** A mind gets no credit while the rules have given all its lines. */
  function inWords(lines) {
    const said = Map.groupBy(lines, ({ agent }) => agent);
    const credit = (agent) => {
      const own = said.get(agent) ?? [];
      const replaced = own.filter((line) => line.stood_in_for).length;
      if (!replaced) return playerOf(agent);
      return replaced === own.length ? `the rules, in place of ${playerOf(agent)}` : `${playerOf(agent)} and the rules`;
    };
    const groups = [...Map.groupBy(agents, credit)];
    return groups.length === 1 ? `played by ${groups[0][0]}` : groups.map(([who, own]) => `${listed.format(own)} played by ${who}`).join(" · ");
  }

  return {
    agents,
    seats,
    mindOf,
    playerOf,
    inWords,
    hasSecrets,
    isOpen: (agent) => !hasSecrets() || seats.includes(agent),
    colour: (agent) => COLOURS[agents.indexOf(agent) % COLOURS.length],
  };
}
