// Remembers places in kernels' source. They go by the text, since one function may be compiled for many types.
import type { Position } from '@tessamp/ir';

/** A program that makes kernels without end must not fill memory with their text. */
const MAX_SOURCES = 1000;

export class Places {
  private readonly spans = new Map<string, Set<string>>();

  /** Says whether the place is new. */
  add({ source, start, end }: Position): boolean {
    const spans = this.spans.get(source.text) ?? new Set();
    if (spans.has(`${start}:${end}`)) return false;
    this.spans.set(source.text, spans.add(`${start}:${end}`));
    if (this.spans.size > MAX_SOURCES) this.spans.delete(this.spans.keys().next().value!);
    return true;
  }
}
