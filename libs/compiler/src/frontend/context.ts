// Everything that compiling one kernel or library function shares.
import type { AnyFunction } from '@tessamp/lang/internal';
import type { AnyNode, Function as FunctionNode } from 'acorn';
import { MAX_STEPS } from '../limits.js';
import type { LibraryRoutine } from '../math.js';
import { Flow, type Target } from './flow.js';
import { constantNode, type Node } from './graph.js';
import type { ParsedFunction } from './parse.js';
import type { CaptureRecorder, Slot } from './recorder.js';
import { Spellings } from './remedies.js';
import type { Cell, Class, Closure, Scope, Term } from './terms.js';

export interface Environment {
  /** A library function's captures never change, so its numbers and tables are compiled in. */
  readonly isLibrary: boolean;
  /** Compiles only the arm that this launch takes, wherever captured values decide a branch. */
  readonly dropsDeadCode?: boolean;
  readonly library: (fn: AnyFunction) => LibraryRoutine;
}

/**
 * The front end is recursive: expressions hold statements that hold expressions, captured values hold functions, and
 * getters and built-ins call functions and read members. The lower modules reach those entries through the context.
 */
interface Entries {
  evaluate(cx: Context, scope: Scope, node: AnyNode, chain?: Target): Term;
  capture(cx: Context, slot: Slot, name: string): Term;
  invoke(cx: Context, callee: Term, args: readonly Term[], self?: Term): Term;
  member(cx: Context, object: Term, key: string): Term;
  assign(cx: Context, object: Term, key: string, value: Term): void;
  keys(cx: Context, object: Term): string[];
}

export class Context extends Flow {
  readonly recorder: CaptureRecorder;
  readonly environment: Environment;
  /** The term of each captured value, so that two reads of it give the same one. */
  readonly captured: Map<Slot, Term> = new Map();
  readonly globals: Map<string, Term> = new Map();
  /** Every class that has been met, in order. */
  readonly classes: Class[] = [];
  /** For each list that has a value for each row of a table, the slot of the table's own list. */
  readonly rowOrigins: Map<Slot, Slot> = new Map();
  /** The slots whose rows are arrays. */
  readonly nestedLists: Set<Slot> = new Set();
  readonly spellings: Spellings = new Spellings();
  /** The calls being inlined, outermost first. */
  readonly calls: { readonly callee: Closure; readonly args: readonly Term[]; readonly self: Term }[] = [];
  /** An expression's value. `chain` is where an optional chain ends, while one is being evaluated. */
  readonly evaluate: (scope: Scope, node: AnyNode, chain?: Target) => Term;
  /** The term for the captured value in a slot. */
  readonly capture: (slot: Slot, name: string) => Term;
  /** Calls a function, or the one that a choice holds. */
  readonly invoke: (callee: Term, args: readonly Term[], self?: Term) => Term;
  /** `object[key]`, `object[key] = value` and `Object.keys(object)`. */
  readonly member: (object: Term, key: string) => Term;
  readonly assign: (object: Term, key: string, value: Term) => void;
  readonly keys: (object: Term) => string[];
  /** The last expression that was evaluated for its effect alone. */
  discarded: AnyNode | undefined;
  #steps = 0;

  constructor({ source, node }: ParsedFunction, recorder: CaptureRecorder, environment: Environment, entries: Entries) {
    super({ source, start: node.start, end: node.end });
    this.recorder = recorder;
    this.environment = environment;
    this.evaluate = entries.evaluate.bind(undefined, this);
    this.capture = entries.capture.bind(undefined, this);
    this.invoke = entries.invoke.bind(undefined, this);
    this.member = entries.member.bind(undefined, this);
    this.assign = entries.assign.bind(undefined, this);
    this.keys = entries.keys.bind(undefined, this);
  }

  override decided(condition: Node): Node {
    if (condition.op !== 'constant' || condition.slot === undefined || !this.environment.dropsDeadCode)
      return condition;
    return constantNode(+this.recorder.guard(condition.slot, 'truth', Boolean));
  }

  /** Makes a piece of syntax the position of what follows. */
  visit(scope: Scope, node: { start: number; end: number }): void {
    if (!scope.unit.isOpaque) this.at = { source: scope.unit.source, start: node.start, end: node.end };
    if (++this.#steps > MAX_STEPS) {
      this.fail(
        `The kernel grows past the limit of ${MAX_STEPS} steps as its helpers are inlined.`,
        'Call large helpers from a loop, or split the kernel.',
      );
    }
  }

  /** A variable's or a field's value. It fails if that is an error which was put off until it is read. */
  read({ term }: Cell): Term {
    return term.kind === 'invalid' ? this.fail(term.problem, term.remedy) : term;
  }

  closure(scope: Scope, node: FunctionNode): Closure {
    scope.closeOver();
    return { kind: 'closure', born: this.state.tick(), node, scope };
  }

  /** A function that the compiler implements. */
  builtin(name: string, call: (args: readonly Term[]) => Term): Term {
    return { kind: 'builtin', born: this.state.tick(), name, call };
  }
}
