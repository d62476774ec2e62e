import { addressed } from '../app/projects.ts';
import { outputWidth, type Page } from '../tui/output.ts';

export const pageFor = (projectName: string | undefined): Page => ({
  width: outputWidth(),
  address: (advice) => addressed(advice, projectName),
});
