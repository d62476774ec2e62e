// A scripted agent. As a planner it takes the next of its steps; given a story, it writes a file named after it.
import { execSync } from 'node:child_process';
import fs from 'node:fs';

const [base] = process.argv.slice(2);
const { RALPH_ROLE, RALPH_STORY_ID } = process.env;
const read = (name) => JSON.parse(fs.readFileSync(`${base}/${name}.json`, 'utf8'));
const prompt = fs.readFileSync(0, 'utf8');

if (RALPH_ROLE === 'plan') {
  const [steps, prompts] = [read('steps'), read('prompts')];
  fs.writeFileSync(`${base}/prompts.json`, JSON.stringify([...prompts, prompt]));
  const step = steps[prompts.length] ?? steps.at(-1);
  if (step.sh) execSync(step.sh, { env: { ...process.env, PROMPT: prompt }, stdio: 'inherit' });
  console.log(typeof step === 'string' ? step : (step.say ?? ''));
} else if (RALPH_ROLE === 'review') {
  console.log('<verdict>PASS</verdict>');
} else {
  fs.writeFileSync(`${RALPH_STORY_ID}.txt`, 'built\n');
  console.log('<promise>DONE</promise>');
}
