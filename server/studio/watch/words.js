// Times, numbers and addresses as people read them. A world's clock has no time zone.

const format = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options }).format;
const CLOCK = { hour: "2-digit", minute: "2-digit" };

export const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
export const instant = (iso) => Date.parse(`${iso.slice(0, 19)}Z`);
/** Of a message's `time`, such as 20250106-07:30. */
export const instantOfStamp = (stamp) => Date.parse(stamp.replace(/^(\d{4})(\d\d)(\d\d)-(.*)/, "$1-$2-$3T$4Z"));
export const sameDay = (a, b) => Math.floor(a / (24 * HOUR_MS)) === Math.floor(b / (24 * HOUR_MS));
export const clock = format(CLOCK);
export const day = format({ weekday: "short", day: "numeric", month: "short" });
export const dayAndClock = format({ weekday: "short", ...CLOCK });
export const count = new Intl.NumberFormat("en").format;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const signed = (value, digits = 0) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");

export const weights = (goals) => Object.entries(goals).map(([goal, share]) => `${goal} ${percent(share)}`).join(", ") || "none";

export function listed(names, most = 4) {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${count(names.length - most + 1)} others`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}

/** Why the rules answered in a model's place, from the engine's word for it. */
export const causeOf = (cause) => ({
  deadline: "the wait was given up", budget: "the budget was spent", timeout: "no answer in time", stale: "the answer came too late",
  unreachable: "the model could not be reached", cut_off: "the reply was cut off",
})[cause] ?? cause.replaceAll("_", " ");

/** A message with a capital and a full stop. One that begins with an address keeps its small letter. */
export const statement = (text) => text.replace(/^\p{Ll}(?=\p{L}* )/u, (first) => first.toUpperCase()).replace(/(?<![.?!])$/, ".");

/** A refusal as sentences. It names a request's field only where the message would mean nothing without. */
export function plainly(error) {
  const said = ({ field, message, mend }) => {
    const subject = field && field.replace(/\[\d+\]/g, "").split(".").at(-1).replaceAll("_", " ");
    const words = subject ? message.replace(/^(it|this) /, `${subject === "run" ? "the run" : `“${subject}”`} `) : message;
    return `${statement(words.replace(/(?<=no usable answer: )\w+$/, causeOf))} ${mend ?? ""}`.trim();
  };
  return error.problems?.length ? new Error(error.problems.slice(0, 3).map(said).join(" ")) : error;
}

/** Without the world's name, with which every address begins. */
export const placeName = (address) => (address ?? "").split(":").slice(1).join(" › ");

/** From 0 by day to 1 by night, in steps, so that the scenery is seldom painted again. */
export function darknessAt(time) {
  const [NOON, DUSK_AFTER, TWILIGHT, STEPS] = [13, 5.5, 2.5, 16];
  const hour = new Date(time).getUTCHours() + new Date(time).getUTCMinutes() / 60;
  const darkness = (Math.abs(hour - NOON) - DUSK_AFTER) / TWILIGHT;
  return Math.round(Math.min(1, Math.max(0, darkness)) * STEPS) / STEPS;
}
