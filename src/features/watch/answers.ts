import { setTimeout as sleep } from 'node:timers/promises';
import type { Query, QueryResult } from '../../io/programs/query.js';
import { TIMES } from './times.js';

/** With an older answer at hand, a new one is awaited for no longer than this: the logs must not wait for it. */
const SLOW_MILLISECONDS = 1500;

interface Question {
  round: number;
  asking: Promise<unknown>;
  latest?: QueryResult;
  /** The latest that was no outage. */
  good?: { result: QueryResult; time: number };
}

/** What outside programs said. They are asked in rounds, and while one is down its last answer stands. */
export class Answers {
  private readonly questions = new Map<string, Question>();
  private round = Number.NEGATIVE_INFINITY;
  private now = 0;

  /** Call before each look. */
  advance(now: number): void {
    this.now = now;
    if (now - this.round < TIMES.betweenQuestions) return;
    for (const [key, { round }] of this.questions) if (now - round > TIMES.patience) this.questions.delete(key);
    this.round = now;
  }

  /** Whether any program has answered. */
  get hasAny(): boolean {
    return [...this.questions.values()].some(({ good }) => good?.result.ok);
  }

  /** How old the answers are, in milliseconds. */
  get age(): number {
    return this.hasAny ? this.now - this.round : 0;
  }

  /** Starts the next round at once. */
  renew(): void {
    this.round = this.now;
  }

  /** Why the latest round had no answer to something. With `wasAnswered`, only to what had one before. */
  outage({ wasAnswered = false } = {}): string | undefined {
    for (const { round, latest, good } of this.questions.values()) {
      const isDown = latest && !latest.ok && latest !== good?.result;
      if (round === this.round && isDown && (good || !wasAnswered)) return latest.problem;
    }
    return undefined;
  }

  async to(query: Query, run: (query: Query) => Promise<QueryResult>): Promise<QueryResult> {
    const key = [query.program, ...query.args].join('\0');
    const question = this.questions.get(key) ?? { round: Number.NaN, asking: Promise.resolve() };
    this.questions.set(key, question);
    const standing = (): QueryResult | undefined =>
      question.good && this.now - question.good.time < TIMES.patience ? question.good.result : undefined;
    if (question.round !== this.round) {
      question.round = this.round;
      question.asking = this.ask(question, query, run);
      await Promise.race([question.asking, sleep(SLOW_MILLISECONDS, undefined, { ref: false })]);
    }
    if (!standing()) await question.asking;
    return standing() ?? (question.latest as QueryResult);
  }

  private async ask(question: Question, query: Query, run: (query: Query) => Promise<QueryResult>): Promise<void> {
    const result = await run(query);
    question.latest = result;
    const isOutage = !result.ok && (result.why === 'failed' || result.why === 'timed-out');
    if (!isOutage || query.unknownIf?.test(result.problem)) question.good = { result, time: this.now };
  }
}
