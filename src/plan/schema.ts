import { z } from 'zod';

const id = z.union([z.string().min(1), z.int()]);
const texts = z.union([z.string(), z.array(z.string())]);

const story = z.looseObject({
  id: id.optional().describe('Unique within the plan, such as "US-001". Default: the position, from 1.'),
  title: z.string().min(1).describe('One line. It becomes the commit subject.'),
  description: z.string().optional().describe('What to build, and why.'),
  acceptanceCriteria: z
    .array(z.string())
    .optional()
    .describe('Statements that can be checked, and that must all hold.'),
  priority: z
    .union([z.number(), z.string()])
    .optional()
    .describe('Lower goes first: a number, "P1", or critical, high, medium or low.'),
  dependsOn: z.array(id).optional().describe('Ids of the stories that must be done first.'),
  verify: texts.optional().describe('Shell commands that must exit 0 for this story, after the gates.'),
  verifyCommands: texts.optional().describe('Like verify, but run even if they read as prose.'),
  allow: texts.optional().describe("Gate files that this story may change: paths or globs from the project's root."),
  engine: z.string().optional().describe("The agent CLI for this story, in place of the run's."),
  model: z.string().optional().describe("The model for this story, in place of the run's."),
  passes: z.boolean().optional().describe('Ralph sets this to true once the story is verified.'),
  skipped: z.boolean().optional().describe('Leave this story out.'),
  notes: z.string().optional().describe('Free text. The one field that an agent may change.'),
});

/** The canonical `prd.json`. Ralph reads many more dialects than this; it is the one that Ralph writes. */
export const planSchema = z
  .looseObject({
    $schema: z.string().optional(),
    project: z.string().optional().describe('The name shown in status and reports.'),
    branchName: z
      .string()
      .optional()
      .describe('The branch to work on. When it changes, the previous plan is archived.'),
    description: z.string().optional().describe('What the plan as a whole is for.'),
    qualityGates: z
      .union([z.array(z.string()), z.record(z.string(), z.string())])
      .optional()
      .describe('Shell commands that must exit 0 for every story: a list, or commands by name.'),
    userStories: z.array(story).describe('The stories. Each should fit one context window.'),
  })
  .meta({ title: 'Ralph plan', description: 'The stories that Ralph works through.' });
