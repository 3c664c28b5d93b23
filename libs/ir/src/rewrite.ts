// The one rewriter. It copies a body, lets a rule replace each instruction, and redirects the uses of replaced temps.
import { Builder, label, temp } from './builder.js';
import { mapChildren, mapOperands, operandsOf, resultsOf } from './kinds.js';
import type { Body, Buffer, Instruction, IrFunction, Label, Temp, Value, Variable } from './types.js';
import { contains } from './walk.js';

/**
 * Gives what takes an instruction's place, after anything that it emitted through `rewriter`: instructions, or a value
 * that stands for the result. `[]` drops the instruction and `undefined` keeps it. Its operands are already redirected,
 * so it may be a copy. `original` is the object that analyses of the input know.
 */
export type Rule = (
  instruction: Instruction,
  rewriter: Rewriter,
  original: Instruction,
) => Instruction | Body | Value | undefined;

/** A body, and the values in scope at its end that something after it reads. */
export type Code = Pick<IrFunction, 'body' | 'results'>;

/** The builder that a rule emits through. */
export class Rewriter extends Builder {
  readonly #rule: Rule;
  readonly #topDown: boolean;
  readonly #replaced: Map<Value, Value>;

  /**
   * Bottom-up, a rule gets an instruction whose nested lists are rewritten. Top-down, it gets them as they were, and
   * they are rewritten only if it keeps the instruction or calls `descend`. `replaced` receives the replacements.
   */
  constructor(rule: Rule, order: 'bottom-up' | 'top-down' = 'bottom-up', replaced: Map<Value, Value> = new Map()) {
    super();
    this.#rule = rule;
    this.#topDown = order === 'top-down';
    this.#replaced = replaced;
  }

  /** What stands for a value now. */
  readonly current = (value: Value): Value => {
    const replacement = this.#replaced.get(value);
    return replacement ? this.current(replacement) : value;
  };

  readonly #isReplaced = (value: Value): boolean => this.#replaced.has(value);

  /** Rewrites a list into a new one. */
  readonly list = (body: Body): Instruction[] => this.collect(() => this.append(body));

  /** Redirects later uses of `from`. Replacing a value by itself undoes that. */
  replace(from: Value, to: Value): void {
    if (from === to) this.#replaced.delete(from);
    else this.#replaced.set(from, to);
  }

  /** Gives an instruction with its nested lists rewritten. */
  descend(instruction: Instruction): Instruction {
    return mapChildren(instruction, this.list);
  }

  /** Rewrites a list onto the end of the one being written. Whatever would follow a `break` is dropped. */
  append(body: Body): void {
    for (const original of body) {
      if (this.body.at(-1)?.kind === 'break') return;
      // What does not change is shared with the input, which may stay in memory too.
      const isAffected = this.#replaced.size > 0 && operandsOf(original).some(this.#isReplaced);
      const redirected = isAffected ? mapOperands(original, this.current) : original;
      const instruction = this.#topDown ? redirected : this.descend(redirected);
      const outcome =
        this.#rule(instruction, this, original) ?? (this.#topDown ? this.descend(instruction) : instruction);
      if (!('kind' in outcome)) for (const part of outcome) this.emit(part);
      else if (outcome.kind === 'temp' || outcome.kind === 'constant') this.replace(resultsOf(original)[0]!, outcome);
      else this.emit(outcome);
    }
  }

  /** Rewrites a function's body, and redirects its results. */
  function<F extends Code>(fn: F): F {
    return { ...fn, body: this.list(fn.body), results: fn.results.map(this.current) };
  }
}

/** Gives a body with `rule` applied to each instruction, nested ones first. It does not enter callees. */
export function rewrite(body: Body, rule: Rule): Instruction[] {
  return new Rewriter(rule).list(body);
}

/** As `rewrite`, but the rule sees a branch or a region before what is inside it. */
export function rewriteTopDown(body: Body, rule: Rule): Instruction[] {
  return new Rewriter(rule, 'top-down').list(body);
}

/** Points each call at another function. */
export function mapCallees(body: Body, map: (callee: IrFunction) => IrFunction): Body {
  if (!contains(body, ({ kind }) => kind === 'call')) return body;
  return rewrite(body, (call) => (call.kind === 'call' ? { ...call, callee: map(call.callee) } : call));
}

/** Makes each break to one of `from` run `first`, and then leave `to` instead. */
export function redirectBreaks(
  body: Body,
  from: readonly Label[],
  to: Label,
  first: (from: Label) => Body = () => [],
): Body {
  if (from.length === 0) return body;
  return rewrite(body, (line) =>
    line.kind === 'break' && from.includes(line.label)
      ? [...first(line.label), { kind: 'break', label: to }]
      : undefined,
  );
}

/** Assigns each of these temps to its variable, straight after its definition. */
export function saveInVariables(body: Body, variables: ReadonlyMap<Value, Variable>): Body {
  return rewrite(body, (instruction, b) => {
    b.emit(instruction);
    for (const result of resultsOf(instruction)) if (variables.has(result)) b.set(variables.get(result)!, result);
    return [];
  });
}

/** Kernels share functions, so a pass handles each once. */
export function oncePerFunction<T>(compute: (fn: IrFunction) => T): (fn: IrFunction) => T {
  const known = new WeakMap<IrFunction, T>();
  return (fn) => (known.has(fn) ? known : known.set(fn, compute(fn))).get(fn)!;
}

/**
 * Copies a body with fresh temps and labels. `values` maps temps from outside it, and receives the copies of those
 * inside. Variables and buffers are shared with the original unless `own` gives others.
 */
export function cloneBody(
  body: Body,
  values: Map<Value, Value> = new Map(),
  own: <T extends Variable | Buffer>(original: T) => T = (original) => original,
): Instruction[] {
  const labels = new Map<Label, Label>();
  const fresh = (original: Temp): Temp => values.set(original, temp(original.type)).get(original) as Temp;
  const clone: Rule = (copy, rewriter) => {
    if (copy.kind === 'loop' || copy.kind === 'block') labels.set(copy.label, label());
    if ('label' in copy) copy = { ...copy, label: labels.get(copy.label) ?? copy.label };
    if ('variable' in copy) copy = { ...copy, variable: own(copy.variable) };
    if ('access' in copy) copy = { ...copy, access: { ...copy.access, buffer: own(copy.access.buffer) } };
    if ('high' in copy && copy.high) copy = { ...copy, high: fresh(copy.high) };
    if ('results' in copy) return { ...copy, results: copy.results.map(fresh) };
    return rewriter.descend('result' in copy && copy.result ? { ...copy, result: fresh(copy.result) } : { ...copy });
  };
  return new Rewriter(clone, 'top-down', values).list(body);
}
