import { addressed } from '../../app/projects.ts';
import { eventsOf, isAlive, recordedRuns } from '../../app/views/follow.ts';
import { findStoryLog, subjectOf } from '../../app/views/story-log.ts';
import { tellingRunId } from '../../app/views/telling-run.ts';
import { formatDate, formatTime } from '../../core/duration.ts';
import type { LiveEvent } from '../../core/events.ts';
import { type Line, line } from '../../core/line.ts';
import { printLines } from '../../tui/output.ts';
import { printEvents } from '../../tui/printer.ts';
import type { Invocation } from '../context.ts';
import { rejoined } from '../rejoin.ts';

export async function logs(invocation: Invocation<{ follow?: boolean }>): Promise<void> {
  const { flags, args, json } = invocation;
  const say = (text: string) => printLines(json ? [] : [line('info', text)]);
  const project = await rejoined(invocation.project());
  const latest = recordedRuns(project).at(-1);
  if (latest === undefined) return say(addressed('No run yet. Start one with: ralph run', invocation.projectName));

  const read = (run: string, signal: AbortSignal) => eventsOf(project, run, { ...flags, whole: true, signal });
  const [typed] = args;
  if (typed === undefined) {
    const run = tellingRunId(project, latest);
    return printEvents((signal) => read(run, signal), { json, timed: true, reword: withLog });
  }

  const { id, runs } = await findStoryLog(project, typed);
  if (flags.follow && isAlive(project, latest) && !runs.has(latest)) runs.set(latest, id);
  if (runs.size === 0) return say(`No agent has worked on ${id} yet.`);

  let idThen: string | undefined;
  async function* events(signal: AbortSignal): AsyncGenerator<LiveEvent> {
    for (const run of runs.keys()) {
      idThen = runs.get(run);
      yield* read(run, signal);
    }
  }
  await printEvents(events, {
    json,
    timed: true,
    wanted: (event) => event.type === 'run-started' || subjectOf(event) === idThen,
    reword: (event, lines) =>
      event.type === 'run-started'
        ? [line('title', `Run of ${formatDate(event.at)} ${formatTime(event.at)}`)]
        : withLog(event, lines),
  });
}

/** What is shown of an agent is cut to size, so say where all of it is. */
const withLog = (event: LiveEvent, lines: Line[]): Line[] =>
  event.type === 'agent-ended' && event.log ? [...lines, line('quiet', `Its raw output: ${event.log}`)] : lines;
