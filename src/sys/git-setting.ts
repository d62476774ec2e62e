/** Adds a git setting to an environment, after any that it already carries. */
export function withGitSetting(env: Record<string, string>, key: string, value: string): Record<string, string> {
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...env,
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: key,
    [`GIT_CONFIG_VALUE_${count}`]: value,
  };
}
