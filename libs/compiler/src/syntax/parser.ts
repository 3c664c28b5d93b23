// From the text of a function or a class to its ESTree, which is acorn's node for node. The engine has already accepted
// that text, so this checks only what it must to find the structure. A parser that validates would add 31 kB to every
// gzipped bundle. This file has statements and classes.
import type { AnyNode } from 'acorn';
import { asPattern, type Draft, ExpressionParser } from './expressions.js';

/** The expression that starts the text, whatever follows it. Throws `SyntaxError` if none does. */
export function parseExpression(text: string): AnyNode {
  return new Parser(text).expression() as unknown as AnyNode;
}

class Parser extends ExpressionParser {
  protected block(): Draft {
    const { start } = this;
    return this.node('BlockStatement', start, { body: this.#braced(() => this.#statement()) });
  }

  protected class(type: string): Draft {
    const { start } = this;
    this.next();
    const id = this.at('{') || this.at('extends') ? null : this.name();
    const superClass = this.eat('extends') ? this.chain() : null;
    const opening = this.start;
    const members = this.#braced(() => (this.eat(';') ? [] : [this.#member()])).flat();
    return this.node(type, start, { id, superClass, body: this.node('ClassBody', opening, { body: members }) });
  }

  #member(): Draft {
    const { start } = this;
    if (this.at('static') && this.peek().token === '{') {
      this.next();
      return this.node('StaticBlock', start, { body: this.within(() => this.block())['body'] });
    }
    const isStatic = this.eatModifier('static');
    const head = this.memberHead();
    const { key, computed, accessor } = head;
    const fields = { static: isStatic, computed, key };
    if (!this.at('(')) {
      const value = this.eat('=') ? this.within(() => this.assignment()) : null;
      return this.#ended('PropertyDefinition', start, { ...fields, value });
    }
    const constructs = !isStatic && !computed && (key['name'] ?? key['value']) === 'constructor';
    const kind = accessor ?? (constructs ? 'constructor' : 'method');
    return this.node('MethodDefinition', start, { ...fields, kind, value: this.method(head) });
  }

  #statement(): Draft {
    const { start, token } = this;
    if (this.at('{')) return this.block();
    if (this.at('class')) return this.class('ClassDeclaration');
    if (this.at('function') || this.atAsyncFunction()) return this.function('FunctionDeclaration');
    if (this.#atDeclaration()) return this.#ended('VariableDeclaration', start, this.#declaration(false));
    if (this.eat(';')) return this.node('EmptyStatement', start);
    if (this.eat('for')) return this.#for(start);
    if (this.eat('debugger')) return this.#ended('DebuggerStatement', start);
    if (this.eat('throw')) return this.#ended('ThrowStatement', start, { argument: this.expression() });
    if (this.eat('return')) {
      return this.#ended('ReturnStatement', start, { argument: this.#atEnd() ? null : this.expression() });
    }
    if (this.eat('break') || this.eat('continue')) {
      const type = token === 'break' ? 'BreakStatement' : 'ContinueStatement';
      return this.#ended(type, start, { label: this.#atEnd() ? null : this.name() });
    }
    if (this.eat('if')) {
      const [test, consequent] = [this.#head(), this.#statement()];
      const alternate = this.eat('else') ? this.#statement() : null;
      return this.node('IfStatement', start, { test, consequent, alternate });
    }
    if (this.eat('while')) return this.node('WhileStatement', start, { test: this.#head(), body: this.#statement() });
    if (this.eat('with')) return this.node('WithStatement', start, { object: this.#head(), body: this.#statement() });
    if (this.eat('do')) {
      const body = this.#statement();
      this.expect('while');
      const test = this.#head();
      this.eat(';');
      return this.node('DoWhileStatement', start, { body, test });
    }
    if (this.eat('switch')) {
      const fields = { discriminant: this.#head(), cases: this.#braced(() => this.#case()) };
      return this.node('SwitchStatement', start, fields);
    }
    if (this.eat('try')) {
      const [block, handler] = [this.block(), this.#catch()];
      return this.node('TryStatement', start, { block, handler, finalizer: this.eat('finally') ? this.block() : null });
    }
    const expression = this.expression();
    if (this.eat(':')) return this.node('LabeledStatement', start, { label: expression, body: this.#statement() });
    return this.#ended('ExpressionStatement', start, { expression });
  }

  /** `let` and `using` are also names. */
  #atDeclaration(): boolean {
    if (this.at('var') || this.at('const')) return true;
    if (!this.at('let') && !this.at('using') && !(this.canAwait && this.at('await'))) return false;
    const { kind, token, onNewLine } = this.peek();
    const binds = kind === 'name' && token !== 'in' && token !== 'instanceof';
    if (this.at('let')) return binds || token === '[' || token === '{';
    return binds && !onNewLine && (this.at('using') ? token !== 'of' : token === 'using');
  }

  #declaration(noIn: boolean): object {
    const kind = this.eat('await') ? `await ${this.next()}` : this.next();
    const declarations = [];
    do {
      const { start } = this;
      const fields = { id: this.binding(), init: this.eat('=') ? this.assignment(noIn) : null };
      declarations.push(this.node('VariableDeclarator', start, fields));
    } while (this.eat(','));
    return { declarations, kind };
  }

  #for(start: number): Draft {
    const awaits = this.eat('await');
    this.expect('(');
    let init: Draft | null = null;
    if (this.#atDeclaration()) init = this.node('VariableDeclaration', this.start, this.#declaration(true));
    else if (!this.at(';')) init = this.expression(true);
    if (this.eat(';')) {
      const fields = { init, test: this.#upTo(';'), update: this.#upTo(')'), body: this.#statement() };
      return this.node('ForStatement', start, fields);
    }
    const isOf = this.eat('of');
    if (!isOf) this.expect('in');
    const fields = { left: asPattern(init), right: this.#upTo(')'), body: this.#statement() };
    return this.node(isOf ? 'ForOfStatement' : 'ForInStatement', start, isOf ? { await: awaits, ...fields } : fields);
  }

  #case(): Draft {
    const { start } = this;
    this.next();
    const [test, consequent] = [this.#upTo(':'), [] as Draft[]];
    while (!this.at('case') && !this.at('default') && !this.at('}')) consequent.push(this.#statement());
    return this.node('SwitchCase', start, { test, consequent });
  }

  #catch(): Draft | null {
    const { start } = this;
    if (!this.eat('catch')) return null;
    const param = this.at('(') ? asPattern(this.#head()) : null;
    return this.node('CatchClause', start, { param, body: this.block() });
  }

  #head(): Draft | null {
    this.expect('(');
    return this.#upTo(')');
  }

  /** The expression before a token, if there is one. It eats that token. */
  #upTo(closer: string): Draft | null {
    const expression = this.at(closer) ? null : this.expression();
    this.expect(closer);
    return expression;
  }

  #braced<T>(read: () => T): T[] {
    this.expect('{');
    const items = [];
    while (!this.eat('}')) items.push(read());
    return items;
  }

  #atEnd(): boolean {
    return this.onNewLine || this.at(';') || this.at('}');
  }

  /** A node that ends with a semicolon, or where one is understood. */
  #ended(type: string, start: number, fields?: object): Draft {
    if (!this.#atEnd()) this.unexpected();
    this.eat(';');
    return this.node(type, start, fields);
  }
}
