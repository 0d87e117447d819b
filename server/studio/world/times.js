import { clock, day, dayAndClock, instant } from "../watch/words.js";

const [DAY_MS, WEEK_DAYS] = [86_400_000, 6];
const dayOf = (time) => Math.floor(time / DAY_MS);

/** A time, with its day unless that is the day of `now`. */
export function when(iso, now) {
  const time = instant(iso);
  const days = Math.abs(dayOf(time) - dayOf(now));
  return days === 0 ? clock(time) : days <= WEEK_DAYS ? dayAndClock(time) : `${day(time)} ${clock(time)}`;
}
