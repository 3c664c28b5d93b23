// What a program and its kernels print. The worker's own console is left alone, since tools write there too.
import { setDebugSink } from 'tessamp';

/** A program that prints for ever must not bury the page in messages. */
const MAX_LINES = 500;
const MAX_LINE_LENGTH = 2000;

export class Output {
  /** The program's `console`. */
  readonly console: object;
  readonly #print: (text: string, isWarning: boolean) => void;
  #lines = 0;

  constructor(print: (text: string, isWarning: boolean) => void) {
    this.#print = print;
    const printing = ['log', 'info', 'debug', 'warn', 'error', 'dir', 'table'].map((level) => [
      level,
      (...values: unknown[]) => this.#write(() => values.map(show).join(' '), level === 'warn'),
    ]);
    this.console = { ...console, ...Object.fromEntries(printing) };
    setDebugSink((text, kind) => this.#write(() => text.replace(/\n$/, ''), kind === 'warning'));
  }

  restart(): void {
    this.#lines = 0;
  }

  silence(): void {
    this.#lines = Infinity;
  }

  #write(format: () => string, isWarning: boolean): void {
    if (++this.#lines === MAX_LINES + 1) this.#print(`Output past ${MAX_LINES} lines is left out.`, false);
    if (this.#lines > MAX_LINES) return;
    const text = format();
    this.#print(text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text, isWarning);
  }
}

function show(value: unknown): string {
  const prototype: unknown = typeof value === 'object' && value && Object.getPrototypeOf(value);
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  if (prototype !== Object.prototype) return String(value);
  return `{ ${Object.entries(value as object).map(([key, member]) => `${key}: ${show(member)}`).join(', ')} }`; // prettier-ignore
}
