/** A file that the agent wrote, and that the work's commit does not have. */
export interface LeftOut {
  /** A folder ends with a slash. */
  path: string;
  /** `ignored` looks like source, and `ignored-data` does not. `unpushed` is a commit that only a submodule here has. */
  cause:
    | 'ignored'
    | 'ignored-data'
    | 'removed-by-gate'
    | 'gate-output'
    | 'tool-folder'
    | 'submodule'
    | 'unpushed'
    | 'clone';
  /** The ref or the copy that has it. */
  saved?: string;
}
