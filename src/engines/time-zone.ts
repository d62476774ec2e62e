// A "wall clock" here is what a zone's clocks show, held as the epoch milliseconds of that same reading in UTC.

export const DAY = 86_400_000;

/** An IANA name, a fixed offset in minutes, or undefined for the local zone. */
export type Zone = string | number | undefined;

// Intl rejects most abbreviations, and reads some as other places: to it, BST is Bangladesh.
const ABBREVIATIONS = new Map<string, Zone>(
  Object.entries({
    ...{ Z: 0, BST: 60, CET: 60, CEST: 120, EET: 120, EEST: 180, IST: 330, JST: 540, KST: 540, AEST: 600, AEDT: 660 },
    ...{ EST: -300, EDT: -240, CST: -360, CDT: -300, MST: -420, MDT: -360, PST: -480, PDT: -420 },
    ...{ ET: 'America/New_York', CT: 'America/Chicago', MT: 'America/Denver', PT: 'America/Los_Angeles' },
  }),
);

/** The zone that a word names. Any other word, or none, gives the local zone. */
export function zoneNamed(word: string | undefined): Zone {
  if (!word) return undefined;
  const offset = /^(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?$/i.exec(word);
  if (offset) return (offset[1] === '-' ? -1 : 1) * (Number(offset[2]) * 60 + Number(offset[3] ?? 0));
  if (ABBREVIATIONS.has(word)) return ABBREVIATIONS.get(word);
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone: word }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

export function wallClockAt(instant: number, zone: Zone): number {
  if (typeof zone === 'number') return instant + zone * 60_000;
  const parts = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' }).formatToParts(instant);
  const offset = zoneNamed(parts.find((part) => part.type === 'timeZoneName')?.value);
  return wallClockAt(instant, typeof offset === 'number' ? offset : 0);
}

export function instantOf(wallClock: number, zone: Zone): number {
  // The second round corrects a first guess that fell on the other side of a change of clocks.
  const guess = wallClock - (wallClockAt(wallClock, zone) - wallClock);
  return wallClock - (wallClockAt(guess, zone) - guess);
}
