// The atomic functions and the `Atomic` class inside a kernel.
import type { AtomicOp } from '@tessamp/ir';
import { arithmetic } from '../arithmetic.js';
import { forEachUsable } from '../coercions.js';
import type { Context } from '../context.js';
import type { Node } from '../graph.js';
import { boolean, describe, number, type Reference, type Term, UNDEFINED } from '../terms.js';
import { expectCount } from './arguments.js';
import { address, toElement } from './memory.js';

const FUNCTIONS: Readonly<Record<string, AtomicOp>> = {
  atomicExchange: 'exchange',
  atomicCompareExchange: 'compareExchange',
  atomicFetchAdd: 'add',
  atomicFetchSub: 'sub',
  atomicFetchInc: 'add',
  atomicFetchDec: 'sub',
  atomicFetchMin: 'min',
  atomicFetchMax: 'max',
  atomicFetchAnd: 'and',
  atomicFetchOr: 'or',
  atomicFetchXor: 'xor',
};

const METHODS: Readonly<Record<string, AtomicOp>> = {
  load: 'load',
  store: 'exchange',
  exchange: 'exchange',
  compareExchangeStrong: 'compareExchange',
  fetchAdd: 'add',
  fetchSub: 'sub',
  fetchAnd: 'and',
  fetchOr: 'or',
  fetchXor: 'xor',
};

function withReference(cx: Context, name: string, term: Term, use: (reference: Reference) => Term): Term {
  return forEachUsable(
    cx,
    term,
    (option) => option.kind === 'reference',
    (option) =>
      option.kind === 'reference'
        ? use(option)
        : cx.fail(`\`${name}\` expected an element, got ${describe(option)}.`, 'Pass `view.ref(i)`.'),
  );
}

function perform(cx: Context, name: string, op: AtomicOp, { view, indices }: Reference, args: readonly Term[]): Term {
  const steps = name === 'atomicFetchInc' || name === 'atomicFetchDec';
  const takesFloats = !steps && !['compareExchange', 'and', 'or', 'xor'].includes(op);
  const types = ['i32', 'u32', ...(takesFloats ? ['f32'] : [])];
  if (!types.includes(view.element)) {
    cx.fail(
      `\`${name}\` works on ${types.join(', ')} elements, got ${view.element}.`,
      'Use a view of one of those types.',
    );
  }
  if (view.root.buffer.space === 'private')
    cx.fail('A local array is not shared, so it has no atomics.', 'Use `get` and `set`.');
  const count = steps || op === 'load' ? 0 : op === 'compareExchange' ? 2 : 1;
  if (args.length !== count) cx.fail(`\`${name}\` takes ${count} operand(s), got ${args.length}.`, 'Check the call.');
  const [place, ...where] = address(view, indices, 'the view');
  const emit = (...operands: Node[]): Node => cx.emit({ op: 'atomic', name: op, place }, ...where, ...operands);
  const operand = (term: Term): Node => toElement(cx, term, view.element);
  if (op !== 'compareExchange') return number(emit(...(steps ? [number(1)] : args).map(operand)));

  const holder = args[0]!;
  const cell = holder.kind === 'object' && holder.fields.get('value');
  if (!cell) {
    cx.fail(
      `\`${name}\` expected a local \`{ value }\`, got ${describe(holder)} with no \`value\`.`,
      'Declare `const expected = { value }` in the kernel.',
    );
  }
  const expected = operand(cx.read(cell));
  const seen = emit(expected, operand(args[1]!));
  cx.state.writeField(holder, 'value', number(seen));
  return boolean(arithmetic(cx, 'eq', seen, expected));
}

export function atomicNamed(cx: Context, name: string): Term | undefined {
  if (name === 'Atomic') {
    const construct = (args: readonly Term[]): Term => {
      expectCount(cx, name, args, 1);
      return withReference(cx, name, args[0]!, (reference) => ({ ...reference, isAtomic: true }));
    };
    return { kind: 'builtin', born: 0, name: 'the class `Atomic`', construct };
  }
  if (!Object.hasOwn(FUNCTIONS, name)) return undefined;
  const call = ([target = UNDEFINED, ...args]: readonly Term[]): Term =>
    withReference(cx, name, target, (reference) => perform(cx, name, FUNCTIONS[name]!, reference, args));
  return { kind: 'builtin', born: 0, name: `the function \`${name}\``, call };
}

export function referenceMember(cx: Context, reference: Reference, key: string): Term | undefined {
  if (key === 'elementType') return { kind: 'string', text: reference.view.element };
  if (!reference.isAtomic || !Object.hasOwn(METHODS, key)) return undefined;
  return cx.builtin(`the method \`${key}\``, (args) => {
    const previous = perform(cx, key, METHODS[key]!, reference, args);
    return key === 'store' ? UNDEFINED : previous;
  });
}
