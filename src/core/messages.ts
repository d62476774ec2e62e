// What has been said to a story's agents: answers, advice, requests for a fix, and the reasons for rejections.

/** Who wrote a text: the user, an agent, or someone outside, as in an issue, a comment or a CI log. */
export type TextSource = 'user' | 'agent' | 'outside';

const MOST_MESSAGES = 50;

export interface Message {
  kind: 'advice' | 'fix' | 'rejection';
  text: string;
  /** What an agent had asked. These are its words, so they grant nothing. */
  question?: string;
  /** Who wrote `text`, where that was not the user. */
  source?: Exclude<TextSource, 'user'>;
  /** The commits that a rejection took back. */
  reverted?: string[];
  /** `new` until an agent starts with it, and `met` once that work has landed. */
  stage: 'new' | 'told' | 'met';
}

interface Addressee {
  messages?: Message[];
  question?: string;
}

export function addMessage(story: Addressee, message: Omit<Message, 'stage'>): void {
  const { messages = [], question } = story;
  const last = messages.at(-1);
  // A run that is killed just after it has journalled a letter leaves that letter for the next run too.
  if (last?.stage === 'new' && last.kind === message.kind && last.text === message.text) return;
  const isAnswer = message.kind === 'advice' && question !== undefined;
  if (isAnswer) story.question = undefined;
  const added: Message = { ...message, ...(isAnswer && { question }), stage: 'new' };
  story.messages = [...messages, added].slice(-MOST_MESSAGES);
}

/** Something has been said that no agent has heard. */
export const hasNews = ({ messages = [] }: Addressee): boolean => messages.some(({ stage }) => stage === 'new');

export function advance(story: Addressee, from: Message['stage'], to: Message['stage']): void {
  story.messages &&= story.messages.map((one) => (one.stage === from ? { ...one, stage: to } : one));
}

/** The user may have seen the question coming, and answered while its agent still ran. */
export function noteQuestion(story: Addressee, question: string | undefined): void {
  const early = question && story.messages?.find((one) => one.stage === 'new' && one.kind === 'advice');
  const isAnswered = early && early.question === undefined;
  if (isAnswered) story.messages = story.messages?.map((one) => (one === early ? { ...one, question } : one));
  story.question = isAnswered ? undefined : question;
}

/** The user's own words about the work that is still to land. */
export const usersWords = ({ messages = [] }: Addressee): string[] =>
  messages.flatMap(({ text, source, stage }) => (source || stage === 'met' ? [] : text));
