// Linear-scan allocation: the stretch of code over which each name holds a value, and from those, its register.
import type { Temp, Variable } from '../types.js';

interface Span {
  readonly name: Temp | Variable;
  first: number;
  last: number;
  /** Set by `allocate`. */
  register: number;
}

export class LiveIntervals {
  readonly #spans = new Map<Temp | Variable, Span>();
  /** Those inside the open loops, in order, so that a loop looks only at its own. */
  readonly #mentions: { span: Span; at: number; since: number }[] = [];
  #openLoops = 0;

  /** Positions must never decrease. `since` is the earliest at which it may have been given the value that is wanted here. */
  mention(name: Temp | Variable, at: number, since?: number): void {
    let span = this.#spans.get(name);
    if (!span) this.#spans.set(name, (span = { first: at, last: at, name, register: -1 }));
    since ??= span.first;
    span.first = Math.min(span.first, since);
    span.last = at;
    if (this.#openLoops > 0 && since < at) this.#mentions.push({ span, at, since });
  }

  beginLoop(): void {
    this.#openLoops++;
  }

  /** A value that the loop brings in must outlast every iteration. */
  endLoop(start: number, end: number): void {
    for (let k = this.#mentions.length - 1; k >= 0 && this.#mentions[k]!.at >= start; k--) {
      const { span, since } = this.#mentions[k]!;
      if (since < start) span.last = end;
    }
    if (--this.#openLoops === 0) this.#mentions.length = 0;
  }

  /** Numbers the registers from `firstFree`. `end` is the first number that is left. */
  allocate(firstFree: number = 0): { spans: ReadonlyMap<Temp | Variable, Span>; end: number } {
    const ending = [...this.#spans.values()].sort((a, b) => b.last - a.last);
    const free: number[] = [];
    let end = firstFree;
    for (const span of [...this.#spans.values()].sort((a, b) => a.first - b.first)) {
      while (ending.at(-1)!.last < span.first) free.push(ending.pop()!.register);
      span.register = free.pop() ?? end++;
    }
    return { spans: this.#spans, end };
  }
}
