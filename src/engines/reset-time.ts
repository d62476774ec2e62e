import { DateTime, FixedOffsetZone, IANAZone, Info, type Zone } from 'luxon';

const DAY = 86_400_000;
const LEAD = /\b(?:resets?|retry|try again|available again|regain access|renews?)\b(?:[ -](?:at|on|in|after))?:?\s*/gi;
const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY, w: 7 * DAY };
const AMOUNT =
  /(\d+(?:\.\d+)?) ?(ms|milliseconds?|s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hrs?|hours?|d|days?|w|weeks?)(?![a-z])(?:,? and |, | )?/giy;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const MOMENT = new RegExp(
  [
    `^(?:(?<weekday>${WEEKDAYS.join('|')}|tomorrow|today)[a-z]*,? ?)?`,
    `(?:(?<month>${MONTHS.join('|')})[a-z]*\\.? (?<day>\\d{1,2})(?:st|nd|rd|th)?\\b(?:,? (?<year>\\d{4}))?,? ?`,
    '|(?<date>\\d{4}-\\d\\d-\\d\\d)[T ]?)?(?:at )?',
    '(?:(?<hour>\\d{1,2})(?=:\\d\\d| ?[ap]\\.?m)(?::(?<minute>\\d\\d))?(?::(?<second>\\d\\d)(?:\\.\\d+)?)?',
    ' ?(?:(?<half>[ap])\\.?m\\b\\.?)?)?',
    ' ?\\(?(?<zone>[a-z_/-]*[a-z](?:[+-]\\d\\d?(?::?\\d\\d)?)?|[+-]\\d\\d:?\\d\\d)?',
  ].join(''),
  'i',
);
/** Minutes ahead of UTC, or a place. Intl rejects most of these, and reads some as other places: BST as Bangladesh. */
const ABBREVIATIONS = new Map<string, number | string>(
  Object.entries({
    ...{ Z: 0, BST: 60, CET: 60, CEST: 120, EET: 120, EEST: 180, IST: 330, JST: 540, KST: 540, AEST: 600, AEDT: 660 },
    ...{ EST: -300, EDT: -240, CST: -360, CDT: -300, MST: -420, MDT: -360, PST: -480, PDT: -420 },
    ...{ ET: 'America/New_York', CT: 'America/Chicago', MT: 'America/Denver', PT: 'America/Los_Angeles' },
  }),
);
/** A clock time this far behind is a reset that is just happening, and not tomorrow's. */
const JUST_PASSED = 5 * 60_000;

/** When a limit ends, going by an engine's error text, in epoch milliseconds. A time without a zone is local. */
export function resetTimeIn(message: string, now: number): number | undefined {
  const epoch = /(?:limit reached\||resets?_?at\W{1,4})(\d{10})\b/i.exec(message);
  if (epoch) return Number(epoch[1]) * 1000;
  const text = message.replace(/\s+/g, ' ');
  for (const lead of text.matchAll(LEAD)) {
    const rest = text.slice(lead.index + lead[0].length).replace(/^(about |approximately |~)/i, '');
    const delay =
      durationAt(rest) ?? (/retry-after/i.test(lead[0]) ? durationAt(rest.replace(/^\d+/, '$&s')) : undefined);
    const time = delay === undefined ? momentAt(rest, now) : now + delay;
    if (time !== undefined && time - now < 366 * DAY) return time;
  }
  return undefined;
}

/** "2 days 3 hours", "1h2m3.5s" */
function durationAt(text: string): number | undefined {
  const parts = [...text.matchAll(AMOUNT)].map(([, amount, unit = '']) => {
    const key = /^(ms|milli)/i.test(unit) ? 'ms' : unit.charAt(0).toLowerCase();
    return Number(amount) * (UNITS[key] ?? 0);
  });
  return parts.length > 0 ? Math.ceil(parts.reduce((a, b) => a + b)) : undefined;
}

type Fields = Record<string, string | undefined>;

/** "3pm (Europe/Paris)", "Mon 9:00", "Jan 2nd, 2027 10:53 AM", "2027-01-02T10:53:00Z" */
function momentAt(text: string, now: number): number | undefined {
  const fields: Fields = MOMENT.exec(text)?.groups ?? {};
  if (!fields.hour && !fields.day && !fields.date) return undefined;
  const [hour = 0, minute = 0, second = 0] = [fields.hour, fields.minute, fields.second].map((n) => Number(n ?? 0));
  if (hour > (fields.half ? 12 : 23) || minute > 59) return undefined;
  const hour24 = fields.half ? (hour % 12) + (/p/i.test(fields.half) ? 12 : 0) : hour;
  return candidateDays(fields, DateTime.fromMillis(now, { zone: zoneNamed(fields.zone) }))
    .map((day) => day.set({ hour: hour24, minute, second, millisecond: 0 }).toMillis())
    .find((time) => time > now - JUST_PASSED);
}

/** Any word that names no zone, or none, gives the local one. */
function zoneNamed(word = ''): Zone {
  const [, hours, minutes = '00'] = /^(?:UTC|GMT)?([+-]\d\d?):?(\d\d)?$/i.exec(word) ?? [];
  if (hours) return FixedOffsetZone.parseSpecifier(`UTC${hours}:${minutes}`);
  return Info.normalizeZone(ABBREVIATIONS.get(word) ?? (IANAZone.isValidZone(word) ? word : 'system'));
}

/** The days that the text may mean, earliest first. */
function candidateDays({ weekday = '', month, day, year, date }: Fields, today: DateTime): DateTime[] {
  if (date) return [DateTime.fromISO(date, { zone: today.zone })];
  if (month) {
    // No limit lasts for months: a date that far off has in truth just passed.
    return (year ? [Number(year)] : [today.year, today.year + 1])
      .map((each) => today.set({ year: each, month: MONTHS.indexOf(month.toLowerCase()) + 1, day: Number(day) }))
      .filter((then) => year || then < today.plus({ days: 62 }));
  }
  if (/tomorrow/i.test(weekday)) return [today.plus({ days: 1 })];
  const wanted = WEEKDAYS.indexOf(weekday.toLowerCase());
  const week = Array.from({ length: 9 }, (_, i) => today.plus({ days: i - 1 }));
  return week.filter((then) => wanted < 0 || then.weekday % 7 === wanted);
}
