// Linear-scan allocation: the stretch of code over which each name holds a value, and from those, its register.
import type { Temp, Variable } from '../types.js';

export class LiveIntervals {
  readonly #spans = new Map<Temp | Variable, { first: number; last: number }>();

  /** Positions must never decrease. */
  mention(name: Temp | Variable, at: number): void {
    this.#spans.set(name, { first: this.#spans.get(name)?.first ?? at, last: at });
  }

  /** Ends a loop. A variable that it mentions, or a temp that it brings in, must outlast every iteration. */
  repeat(start: number, end: number): void {
    for (const [name, span] of this.#spans) {
      if (span.last < start || ('kind' in name && span.first >= start)) continue;
      span.first = Math.min(span.first, start);
      span.last = end;
    }
  }

  /** Numbers the registers from `firstFree`. `end` is the first number that is left. */
  allocate(firstFree: number = 0): { registers: Map<Temp | Variable, number>; end: number } {
    const registers = new Map<Temp | Variable, number>();
    const busyUntil: number[] = [];
    for (const [name, { first, last }] of [...this.#spans].sort(([, a], [, b]) => a.first - b.first)) {
      const free = busyUntil.findIndex((until) => until < first);
      const slot = free < 0 ? busyUntil.length : free;
      busyUntil[slot] = last;
      registers.set(name, firstFree + slot);
    }
    return { registers, end: firstFree + busyUntil.length };
  }
}
