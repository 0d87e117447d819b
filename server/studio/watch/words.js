// Times, numbers and addresses as people read them. A world's clock has no time zone.

const format = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options }).format;
const CLOCK = { hour: "2-digit", minute: "2-digit" };

export const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
export const instant = (iso) => Date.parse(`${iso.slice(0, 19)}Z`);
export const clock = format(CLOCK);
export const day = format({ weekday: "short", day: "numeric", month: "short" });
export const dayAndClock = format({ weekday: "short", ...CLOCK });
export const count = new Intl.NumberFormat("en").format;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const signed = (value, digits = 0) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");

/** Without the world's name, with which every address begins. */
export const placeName = (address) => (address ?? "").split(":").slice(1).join(" › ");

/** From 0 by day to 1 by night, in steps, so that the scenery is seldom painted again. */
export function darknessAt(time) {
  const [NOON, DUSK_AFTER, TWILIGHT, STEPS] = [13, 5.5, 2.5, 16];
  const hour = new Date(time).getUTCHours() + new Date(time).getUTCMinutes() / 60;
  const darkness = (Math.abs(hour - NOON) - DUSK_AFTER) / TWILIGHT;
  return Math.round(Math.min(1, Math.max(0, darkness)) * STEPS) / STEPS;
}
