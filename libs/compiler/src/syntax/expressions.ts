// Expressions, patterns and functions, by recursive descent. A pattern is first read as an expression, since only the
// `=` or `=>` after it says what it is.
import { REGULAR_EXPRESSION, Scanner, TEMPLATE_PART, unescaped } from './scanner.js';

/** An ESTree node while it is being made. */
export interface Draft {
  type: string;
  start: number;
  end: number;
  [field: string]: unknown;
}

/** What precedes a function's parameters. */
interface Modifiers {
  readonly async: boolean;
  readonly generator: boolean;
}

/** The key of an object's or a class's member, and the words before it. */
export interface MemberHead extends Modifiers {
  readonly key: Draft;
  readonly computed: boolean;
  readonly accessor: string | undefined;
}

/** From the loosest to the tightest. */
const PRECEDENCE: ReadonlyMap<string, number> = /*#__PURE__*/ (() => {
  const levels = '?? ||,&&,|,^,&,== != === !==,< > <= >= instanceof in,<< >> >>>,+ -,* / %,**'.split(',');
  return new Map(levels.flatMap((level, k) => level.split(' ').map((operator) => [operator, k + 1])));
})();
const PREFIX = /^(?:[-+!~]|\+\+|--|typeof|void|delete)$/;
const ASSIGNMENT = /^(?:[-+*/%&|^]|\*\*|<<|>>>?|&&|\|\||\?\?)?=$/;
/** An `await` or a `yield` among these would be a name. */
const PLAIN: Modifiers = { async: false, generator: false };

export abstract class ExpressionParser extends Scanner {
  #within: Modifiers = PLAIN;

  protected abstract block(): Draft;
  protected abstract class(type: string): Draft;

  /** `noIn` holds in the head of a `for`, where `in` ends an expression. */
  expression(noIn: boolean = false): Draft {
    const { start } = this;
    const expressions = [this.assignment(noIn)];
    while (this.eat(',')) expressions.push(this.assignment(noIn));
    return expressions.length > 1 ? this.node('SequenceExpression', start, { expressions }) : expressions[0]!;
  }

  /** A node that ends with the last token read. */
  protected node(type: string, start: number, fields?: object): Draft {
    return { type, start, end: this.lastEnd, ...fields };
  }

  protected assignment(noIn: boolean = false): Draft {
    const { start } = this;
    if (this.#within.generator && this.eat('yield')) {
      const delegate = !this.onNewLine && this.eat('*');
      const isBare = !delegate && (this.onNewLine || /^(?:[,:;)\]}]|in|)$/.test(this.token));
      return this.node('YieldExpression', start, { delegate, argument: isBare ? null : this.assignment(noIn) });
    }
    const left = this.#binary(0, noIn);
    if (this.#isBareArrow(left)) return left;
    if (this.eat('?')) {
      const consequent = this.assignment();
      this.expect(':');
      return this.node('ConditionalExpression', start, { test: left, consequent, alternate: this.assignment(noIn) });
    }
    if (!ASSIGNMENT.test(this.token)) return left;
    const fields = { operator: this.next(), left: asPattern(left), right: this.assignment(noIn) };
    return this.node('AssignmentExpression', start, fields);
  }

  /** What a declaration or a `catch` binds. */
  protected binding(): Draft {
    return this.kind === 'name' ? this.name() : asPattern(this.#primary(false));
  }

  protected name(): Draft {
    if (this.kind !== 'name') this.unexpected();
    const { start } = this;
    const name = unescaped(this.next());
    return name[0] === '#'
      ? this.node('PrivateIdentifier', start, { name: name.slice(1) })
      : this.node('Identifier', start, { name });
  }

  /** From `function`, or the `async` before it. */
  protected function(type: string): Draft {
    const { start } = this;
    const async = this.eat('async');
    this.expect('function');
    const generator = this.eat('*');
    return this.#functionFrom(type, start, this.at('(') ? null : this.name(), { async, generator });
  }

  protected atAsyncFunction(): boolean {
    const ahead = this.at('async') && this.peek();
    return ahead && ahead.token === 'function' && !ahead.onNewLine;
  }

  /** Eats a word such as `static` or `get`, unless it is the member's own name. */
  protected eatModifier(word: string): boolean {
    const ahead = this.at(word) && this.peek();
    if (!ahead || (word === 'async' && ahead.onNewLine)) return false;
    const startsKey = ahead.kind !== 'punctuator' || ahead.token === '[';
    return (startsKey || (ahead.token === '*' && word !== 'get' && word !== 'set')) && this.eat(word);
  }

  protected memberHead(): MemberHead {
    const [async, generator] = [this.eatModifier('async'), this.eat('*')];
    const accessor = ['get', 'set'].find((word) => this.eatModifier(word));
    const computed = this.eat('[');
    const key = computed ? this.assignment() : this.kind === 'name' ? this.name() : this.#literal();
    if (computed) this.expect(']');
    return { key, computed, async, generator, accessor };
  }

  protected method(head: MemberHead): Draft {
    return this.#functionFrom('FunctionExpression', this.start, null, head);
  }

  /** Reads the body of a function, or the value of a class's field. */
  protected within<T>(read: () => T, modifiers: Modifiers = PLAIN): T {
    const outer = this.#within;
    this.#within = modifiers;
    const result = read();
    this.#within = outer;
    return result;
  }

  protected get canAwait(): boolean {
    return this.#within.async;
  }

  /** A primary expression with its members and calls. `new` takes its own arguments, so its callee has no calls. */
  protected chain(noIn: boolean = false, hasCalls: boolean = true): Draft {
    const { start } = this;
    let [node, isOptional] = [this.#primary(noIn), false];
    if (this.#isBareArrow(node)) return node;
    for (;;) {
      const optional = this.eat('?.');
      isOptional ||= optional;
      if (hasCalls && this.eat('(')) {
        const isAsync = node['name'] === 'async';
        const items = this.#items(')');
        if (isAsync && this.at('=>')) return this.#arrow(start, items, true, noIn);
        node = this.node('CallExpression', start, { callee: node, arguments: items, optional });
      } else if (this.eat('[')) {
        const property = this.expression();
        this.expect(']');
        node = this.node('MemberExpression', start, { object: node, property, computed: true, optional });
      } else if (optional || this.eat('.')) {
        node = this.node('MemberExpression', start, { object: node, property: this.name(), computed: false, optional });
      } else if (this.at('`')) {
        node = this.node('TaggedTemplateExpression', start, { tag: node, quasi: this.#template() });
      } else return isOptional ? this.node('ChainExpression', start, { expression: node }) : node;
    }
  }

  /** Nothing goes on from an arrow function outside brackets: what follows its body is the next statement. */
  #isBareArrow(node: Draft): boolean {
    return node.type === 'ArrowFunctionExpression' && node.end === this.lastEnd;
  }

  #binary(looser: number, noIn: boolean): Draft {
    const { start } = this;
    let left = this.#unary(noIn);
    for (let level; (level = PRECEDENCE.get(this.token) ?? 0) > looser;) {
      if ((noIn && this.at('in')) || this.#isBareArrow(left)) break;
      const operator = this.next();
      const right = this.#binary(operator === '**' ? level - 1 : level, noIn);
      left = this.node(level <= 2 ? 'LogicalExpression' : 'BinaryExpression', start, { left, operator, right });
    }
    return left;
  }

  #unary(noIn: boolean): Draft {
    const { start } = this;
    const atUpdate = (): boolean => this.at('++') || this.at('--');
    if (this.canAwait && this.eat('await')) return this.node('AwaitExpression', start, { argument: this.#unary(noIn) });
    if (PREFIX.test(this.token)) {
      const type = atUpdate() ? 'UpdateExpression' : 'UnaryExpression';
      return this.node(type, start, { operator: this.next(), prefix: true, argument: this.#unary(noIn) });
    }
    const argument = this.chain(noIn);
    if (!atUpdate() || this.onNewLine) return argument;
    return this.node('UpdateExpression', start, { operator: this.next(), prefix: false, argument });
  }

  #primary(noIn: boolean): Draft {
    const { start, token } = this;
    if (this.at('function') || this.atAsyncFunction()) return this.function('FunctionExpression');
    if (this.at('class')) return this.class('ClassExpression');
    if (this.at('`')) return this.#template();
    if (this.eat('this')) return this.node('ThisExpression', start);
    if (this.eat('super')) return this.node('Super', start);
    if (this.eat('[')) return this.node('ArrayExpression', start, { elements: this.#items(']') });
    if (this.eat('{')) return this.node('ObjectExpression', start, { properties: this.#items('}') });
    if (this.eat('(')) {
      const first = this.start;
      const items = this.#items(')', false);
      const inner = items.length > 1 ? this.node('SequenceExpression', first, { expressions: items }) : items[0];
      this.next();
      return this.at('=>') ? this.#arrow(start, items, false, noIn) : (inner ?? this.unexpected());
    }
    if (this.kind !== 'name' || token === 'true' || token === 'false' || token === 'null') return this.#literal();
    const name = this.name();
    if (token === 'new' || token === 'import') {
      if (this.eat('.')) return this.node('MetaProperty', start, { meta: name, property: this.name() });
      const callee = token === 'new' && this.chain(false, false);
      const items = this.eat('(') ? this.#items(')') : [];
      return callee
        ? this.node('NewExpression', start, { callee, arguments: items })
        : this.node('ImportExpression', start, { source: items[0], options: items[1] ?? null });
    }
    if (token === 'async' && this.kind === 'name' && !this.onNewLine && this.peek().token === '=>') {
      return this.#arrow(start, [this.name()], true, noIn);
    }
    return this.at('=>') ? this.#arrow(start, [name], false, noIn) : name;
  }

  #literal(): Draft {
    const { start, kind, token } = this;
    if (token[0] === '/') {
      const [raw, pattern, flags] = this.reread(REGULAR_EXPRESSION);
      return this.node('Literal', start, { value: new RegExp(pattern!, flags), raw, regex: { pattern, flags } });
    }
    if (kind === 'punctuator' || kind === 'end') this.unexpected();
    const raw = this.next();
    if (kind === 'string') return this.node('Literal', start, { value: unescaped(raw.slice(1, -1)), raw });
    if (kind === 'name') return this.node('Literal', start, { value: raw === 'null' ? null : raw === 'true', raw });
    const digits = raw.replaceAll('_', '');
    const value = digits.endsWith('n') ? BigInt(digits.slice(0, -1)) : Number(digits.replace(/^0(?=[0-7]+$)/, '0o'));
    return this.node('Literal', start, { value, raw, ...(typeof value === 'bigint' && { bigint: String(value) }) });
  }

  #template(): Draft {
    const { start } = this;
    const [expressions, quasis]: [Draft[], Draft[]] = [[], []];
    for (;;) {
      const from = this.start + 1;
      const [, text = '', closer] = this.reread(TEMPLATE_PART);
      const [raw, tail] = [text.replace(/\r\n?/g, '\n'), closer === '`'];
      const value = { raw, cooked: unescaped(raw) };
      quasis.push({ type: 'TemplateElement', start: from, end: from + text.length, value, tail });
      if (tail) return this.node('TemplateLiteral', start, { expressions, quasis });
      expressions.push(this.expression());
    }
  }

  /** Arguments, parameters, elements or properties, up to the bracket that closes them. A hole is `null`. */
  #items(closer: string, eatsCloser: boolean = true): (Draft | null)[] {
    const items = [];
    while (!this.at(closer)) {
      const { start } = this;
      if (closer === ']' && this.at(',')) items.push(null);
      else if (this.eat('...')) items.push(this.node('SpreadElement', start, { argument: this.assignment() }));
      else items.push(closer === '}' ? this.#property() : this.assignment());
      if (!this.at(closer)) this.expect(',');
    }
    if (eatsCloser) this.next();
    return items;
  }

  #property(): Draft {
    const { start } = this;
    const head = this.memberHead();
    const { key, computed, accessor } = head;
    const [hasBody, shorthand] = [this.at('('), !this.at('(') && !this.eat(':')];
    let value = hasBody ? this.method(head) : shorthand ? { ...key } : this.assignment();
    if (shorthand && this.eat('=')) {
      value = this.node('AssignmentPattern', start, { left: value, right: this.assignment() });
    }
    const method = hasBody && !accessor;
    return this.node('Property', start, { method, shorthand, computed, key, value, kind: accessor ?? 'init' });
  }

  #functionFrom(type: string, start: number, id: Draft | null, { async, generator }: Modifiers): Draft {
    this.expect('(');
    const read = (): object => ({ params: this.#items(')').map(asPattern), body: this.block() });
    const parts = this.within(read, { async, generator });
    return this.node(type, start, { id, expression: false, generator, async, ...parts });
  }

  #arrow(start: number, items: (Draft | null)[], async: boolean, noIn: boolean): Draft {
    this.expect('=>');
    const expression = !this.at('{');
    const body = this.within(() => (expression ? this.assignment(noIn) : this.block()), { async, generator: false });
    const fields = { id: null, expression, generator: false, async, params: items.map(asPattern), body };
    return this.node('ArrowFunctionExpression', start, fields);
  }
}

const PATTERN_TYPES: Readonly<Record<string, string>> = {
  ArrayExpression: 'ArrayPattern',
  ObjectExpression: 'ObjectPattern',
  AssignmentExpression: 'AssignmentPattern',
  SpreadElement: 'RestElement',
  Property: 'Property',
};

/** Turns an expression, in place, into the pattern that is spelled like it. */
export function asPattern<T extends Draft | null>(node: T): T {
  const type = node && PATTERN_TYPES[node.type];
  if (!node || !type) return node;
  node.type = type;
  delete node['operator'];
  const parts = node['elements'] ?? node['properties'] ?? [node['argument'] ?? node['value'] ?? null];
  (parts as (Draft | null)[]).forEach(asPattern);
  return node;
}
