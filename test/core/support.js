import fc from 'fast-check';

/** The last argument makes the assertions. */
export function holds(...args) {
  const check = args.pop();
  const property = fc.property(...args, (...values) => void check(...values));
  fc.assert(property, { seed: 11, numRuns: 200 });
}

/** Text made of `pieces`, in any order. */
export const textOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 20 }).map((chosen) => chosen.join(''));

export const anyText = fc.string({ unit: 'binary', maxLength: 40 });
