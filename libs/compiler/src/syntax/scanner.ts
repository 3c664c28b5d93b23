// JavaScript's tokens, one at a time. Only the parser knows where `/` starts a regular expression and where `}` goes on
// with a template, so it asks for those.

/** Keywords are names. A private name is one with its `#`. */
type TokenKind = 'name' | 'number' | 'string' | 'punctuator' | 'end';

const GAP = /\s+|(?:\/\/|<!--).*|\/\*[^]*?\*\//y;
const LINE_BREAK = /[\n\r\u2028\u2029]/;
// Outside strings and comments, valid code has nothing beyond ASCII but spaces and letters.
const NAME = /#?(?:[\w$]+|\\u\{\w+\}|\\|[^\s\0-\x7f]+)+/y;
const NUMBER = /0[box][\da-f_]+n?|0[0-7]+(?!\d)|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[+-]?[\d_]+|n)?/iy;
const STRING = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^'\\]*(?:\\[^][^'\\]*)*'/y;
const PUNCTUATOR = /\.\.\.|\?\.(?!\d)|=>|\+\+|--|(?:[=!]=?|>>?>?|<<?|\*\*?|&&?|\|\|?|\?\?|[-+/%^])=?|[^]/y;
export const REGULAR_EXPRESSION: RegExp = /\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/(\w*)/y;
export const TEMPLATE_PART: RegExp = /[`}]([^`\\$]*(?:(?:\\[^]|\$(?!\{))[^`\\$]*)*)(`|\$\{)/y;
const ESCAPE = /\\(?:u\{(\w+)\}|u(\w{4})|x(\w\w)|([0-3][0-7]{0,2}|[4-7][0-7]?)|(\r\n|[\n\r\u2028\u2029])|([^]))/g;

/** The characters that the text of a string, a template or a name stands for. */
export function unescaped(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPE, (_, point?: string, unit?: string, byte?: string, octal?: string, line?, other = '') => {
    const code = octal ? parseInt(octal, 8) : parseInt(point ?? unit ?? byte ?? '', 16);
    // A tagged template may hold any escape.
    if (code <= 0x10ffff) return String.fromCodePoint(code);
    return line || !other ? '' : ('\b\f\n\r\t\v'['bfnrtv'.indexOf(other)] ?? other);
  });
}

export class Scanner {
  protected kind: TokenKind = 'end';
  /** The token as it is written, so that no string or escaped name equals a keyword or a punctuator. */
  protected token = '';
  protected start = 0;
  /** Where the token before this one ended. */
  protected lastEnd = 0;
  /** Whether a line break precedes the token. */
  protected onNewLine = false;
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
    this.next();
  }

  /** Moves on, and gives the token that it left. */
  protected next(): string {
    const left = this.token;
    this.lastEnd = this.start += left.length;
    this.onNewLine = false;
    for (;;) {
      const gap = this.#match(GAP) ?? (this.onNewLine ? this.#match(/-->.*/y) : undefined);
      if (!gap) break;
      this.onNewLine ||= LINE_BREAK.test(gap);
      this.start += gap.length;
    }
    let token: string | undefined;
    if ((token = this.#match(NUMBER))) this.kind = 'number';
    else if ((token = this.#match(NAME))) this.kind = 'name';
    else if ((token = this.#match(STRING))) this.kind = 'string';
    else if ((token = this.#match(PUNCTUATOR))) this.kind = 'punctuator';
    else this.kind = 'end';
    this.token = token ?? '';
    return left;
  }

  /** Reads the token again as something longer, moves past that, and gives the pattern's groups. */
  protected reread(pattern: RegExp): string[] {
    pattern.lastIndex = this.start;
    const groups = pattern.exec(this.#text) ?? this.unexpected();
    this.token = groups[0];
    this.next();
    return groups;
  }

  /** The token after this one. */
  protected peek(): { kind: TokenKind; token: string; onNewLine: boolean } {
    const { kind, token, start, lastEnd, onNewLine } = this;
    this.next();
    const ahead = { kind: this.kind, token: this.token, onNewLine: this.onNewLine };
    Object.assign(this, { kind, token, start, lastEnd, onNewLine });
    return ahead;
  }

  protected at(token: string): boolean {
    return this.token === token;
  }

  protected eat(token: string): boolean {
    return this.token === token && !!this.next();
  }

  protected expect(token: string): void {
    if (!this.eat(token)) this.unexpected();
  }

  protected unexpected(): never {
    throw new SyntaxError(`Unexpected "${this.token}" at ${this.start}.`);
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.start;
    return pattern.test(this.#text) ? this.#text.slice(this.start, pattern.lastIndex) : undefined;
  }
}
