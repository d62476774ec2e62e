import { type ParsedResult, parse } from 'chrono-node/en';
import { DateTime, FixedOffsetZone, IANAZone, SystemZone, type Zone } from 'luxon';

const DAY = 86_400_000;
const LEAD =
  /\b(?:resets?(?: time)?|retry(?:ing|.?delay)?|try again(?: later,?)?|come back|available(?: again)?|regain access|renews?|refreshe?s?|wait|ends|until)(?:[ _-](?:at|on|in|after|for))?(_seconds)?\b["']?:?\s*["']?/gi;
const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY, w: 7 * DAY };
const AMOUNT =
  /(\d+(?:\.\d+)?) ?(ms|milliseconds?|s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hrs?|hours?|d|days?|w|weeks?)(?![a-z])(?:,? and |, | )?/giy;
const PLACES: Record<string, string> = { pacific: 'America/Los_Angeles', eastern: 'America/New_York' };
/** A clock time this far behind is a reset that is just happening, and not tomorrow's. */
const JUST_PASSED = 5 * 60_000;

/** When a limit ends, going by an engine's error text, in epoch milliseconds. A time without a zone is local. */
export function resetTimeIn(message: string, now: number): number | undefined {
  const epoch = /(?:limit reached\||resets?(?:_?at)?\W{1,4})(\d{10})(?:\d{3})?\b/i.exec(message);
  if (epoch) return Number(epoch[1]) * 1000;
  const text = message.replace(/\s+/g, ' ');
  for (const lead of text.matchAll(LEAD)) {
    const rest = text
      .slice(lead.index + lead[0].length)
      .replace(/^(about |approximately |~)/i, '')
      .replace(/^(\d\d?)h(\d\d)(?![\dm])/, / (?:in|for|after)\b|wait/i.test(lead[0]) ? '$1h$2m' : '$1:$2')
      .replace(/^half an hour/i, '30m')
      .replace(/^(an?|one) /i, '1 ');
    const delay = delayAt(rest, lead[0]);
    const time = delay === undefined ? momentAt(rest, now) : now + delay;
    if (time !== undefined && time - now < 366 * DAY) return time;
  }
  return undefined;
}

/** The words before it say whether "120" is seconds, and whether "02:15:00" is a time of day. */
function delayAt(text: string, lead: string): number | undefined {
  if (/retry[_-]after|_seconds/i.test(lead))
    return durationAt(text) ?? durationAt(text.replace(/^\d+(?![\d/:-])/, '$&s'));
  if (!/ (?:in|for)\b/i.test(lead)) return durationAt(text);
  return durationAt(text.replace(/^(\d+):(\d\d):(\d\d)/, '$1h$2m$3s').replace(/^(\d+):(\d\d)/, '$1m$2s'));
}

/** "2 days 3 hours", "1h2m3.5s" */
function durationAt(text: string): number | undefined {
  const parts = [...text.matchAll(AMOUNT)].map(([, amount, unit = '']) => {
    const key = /^(ms|milli)/i.test(unit) ? 'ms' : unit.charAt(0).toLowerCase();
    return Number(amount) * (UNITS[key] ?? 0);
  });
  return parts.length > 0 ? Math.ceil(parts.reduce((a, b) => a + b)) : undefined;
}

/** "3pm (Europe/Paris)", "Mon 9:00", "11/17/2027", "Fri, 12 Mar 2027 15:00:00 GMT" */
function momentAt(text: string, now: number): number | undefined {
  const [found] = parse(text.slice(0, 80), new Date(now));
  if (!found || found.index > 0) return undefined;
  const stated = (unit: 'hour' | 'minute' | 'second') => (found.start.isCertain(unit) && found.start.get(unit)) || 0;
  const clock = { hour: stated('hour'), minute: stated('minute'), second: stated('second'), millisecond: 0 };
  return candidateDays(found, DateTime.fromMillis(now, { zone: zoneOf(found, text) }))
    .map((day) => day.set(clock).toMillis())
    .find((time) => time > now - JUST_PASSED);
}

/** chrono knows offsets and abbreviations, but no places. Without either, the zone is the local one. */
function zoneOf({ start, text: moment }: ParsedResult, text: string): Zone {
  const word = /^ ?\(?([\w/+-]+)/.exec(text.slice(moment.length))?.[1] ?? '';
  const place = word.includes('/') ? word : PLACES[word.toLowerCase()];
  if (place && IANAZone.isValidZone(place)) return IANAZone.create(place);
  // In "at 3pm get more", no zone is meant.
  const isNamed = start.isCertain('timezoneOffset') && !/ (?!utc|gmt)[a-z]+$/.test(moment);
  return isNamed ? FixedOffsetZone.instance(start.get('timezoneOffset') ?? 0) : SystemZone.instance;
}

/** The days that the text may mean, earliest first. chrono would count them from the local day, not from the zone's. */
function candidateDays({ start, text }: ParsedResult, today: DateTime): DateTime[] {
  if (/tomorrow/i.test(text)) return [today.plus({ days: 1 })];
  if (start.isCertain('day') && !/today|tonight/i.test(text)) {
    const [year, month, day] = (['year', 'month', 'day'] as const).map((unit) => start.get(unit) ?? undefined);
    if (start.isCertain('year')) return [today.set({ year, month, day })];
    // No limit lasts for months: a date that far off has in truth just passed.
    return [today.year, today.year + 1]
      .map((each) => today.set({ year: each, month, day }))
      .filter((then) => then < today.plus({ days: 62 }));
  }
  const week = Array.from({ length: 9 }, (_, i) => today.plus({ days: i - 1 }));
  if (start.isCertain('weekday')) return week.filter((then) => then.weekday % 7 === start.get('weekday'));
  return start.isCertain('hour') ? week : [];
}
