// A forge's token can push and merge, so it is Ralph's alone.

const NAMES = [
  'GITEA_TOKEN',
  'FORGEJO_TOKEN',
  'GH_TOKEN',
  'GITHUB_TOKEN',
  'GH_ENTERPRISE_TOKEN',
  'GITHUB_ENTERPRISE_TOKEN',
];

const without = (names: string[]): Record<string, undefined> =>
  Object.fromEntries(names.map((name) => [name, undefined]));

/** As changes to an environment. */
export const NO_FORGE_TOKENS = without(NAMES);

/** The same, for agents, gates and hooks. They keep those that the user lists in RALPH_PASS_TOKENS. */
export function withheldTokens(): Record<string, undefined> {
  const passed = process.env.RALPH_PASS_TOKENS?.split(/[\s,]+/) ?? [];
  return without(NAMES.filter((name) => !passed.includes(name)));
}
