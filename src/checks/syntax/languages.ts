/** The files that each grammar reads. The build ships exactly these grammars. */
export const LANGUAGES = {
  javascript: /\.([cm]?js|jsx)$/,
  typescript: /\.[cm]?ts$/,
  tsx: /\.tsx$/,
  python: /\.py$/,
  go: /\.go$/,
  rust: /\.rs$/,
  java: /\.java$/,
  'c-sharp': /\.cs$/,
  ruby: /\.rb$/,
  bash: /\.(sh|bash|bats)$/,
};

export type Language = keyof typeof LANGUAGES;

export const languageOf = (path: string): Language | undefined =>
  (Object.keys(LANGUAGES) as Language[]).find((language) => LANGUAGES[language].test(path));
