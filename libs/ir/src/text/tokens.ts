// Splits the IR's text form into tokens, and words the errors of its parser.
import { AmpError } from '@tessamp/lang';

/** A comment, a JSON string, a word or number, or one other character. */
const TOKEN = /\/\/[^\n]*|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[-+.\w%$#@]+|\S/g;

export class Tokens {
  /** The token that comes next, or '' at the end. */
  next: string = '';
  readonly #text: string;
  #end = 0;

  constructor(text: string) {
    this.#text = text;
    this.take();
  }

  fail(expected: string): never {
    const line = this.#text.slice(0, this.#end).split('\n').length;
    const got = this.next ? `\`${this.next.slice(0, 40)}\`` : 'the end of the text';
    throw new AmpError(`Line ${line} of the IR: expected ${expected}, got ${got}.`);
  }

  take(): string {
    const taken = this.next;
    do {
      TOKEN.lastIndex = this.#end;
      this.next = TOKEN.exec(this.#text)?.[0] ?? '';
      this.#end = this.next ? TOKEN.lastIndex : this.#text.length;
    } while (this.next.startsWith('//'));
    return taken;
  }

  /** Takes the next token if it is this one, and says so. */
  skip(token: string): boolean {
    return this.next === token && this.take() === token;
  }

  expect<T extends string>(...choices: readonly T[]): T {
    return choices.includes(this.next as T)
      ? (this.take() as T)
      : this.fail(choices.map((one) => `\`${one}\``).join(' or '));
  }

  match(pattern: RegExp, what: string): string {
    return pattern.test(this.next) ? this.take() : this.fail(what);
  }

  number(): number {
    return Number(this.match(/^(-?(\d+(\.\d+)?(e[-+]?\d+)?|Infinity)|NaN)$/, 'a number'));
  }

  count(): number {
    return Number(this.match(/^\d{1,10}$/, 'a whole number'));
  }

  /** With a `fallback`, the string is optional. */
  string(fallback?: string): string {
    if (fallback !== undefined && this.next[0] !== '"') return fallback;
    return JSON.parse(
      this.match(/^"(?![^]*[^ -\uffff])[^\\]*(\\(["\\/bfnrt]|u[\da-fA-F]{4})[^\\]*)*"$/, 'a JSON string'),
    ) as string;
  }

  /** One item or more, between commas. */
  several<T>(read: () => T): T[] {
    const items = [read()];
    while (this.skip(',')) items.push(read());
    return items;
  }

  list<T>(brackets: '()' | '[]', read: () => T): T[] {
    this.expect(brackets[0]!);
    const items = this.next === brackets[1] ? [] : this.several(read);
    this.expect(brackets[1]!);
    return items;
  }

  /** Takes a name that `names` must have. */
  known<T>(names: ReadonlyMap<string, T>, what: string): T {
    return names.has(this.next) ? names.get(this.take())! : this.fail(`${what} that is defined earlier`);
  }

  /** Takes a name that `names` must not have yet. */
  fresh(names: ReadonlyMap<string, unknown>, sigil: string): string {
    return this.next[0] === sigil && !names.has(this.next)
      ? this.take()
      : this.fail(`a new name that starts with \`${sigil}\``);
  }
}
