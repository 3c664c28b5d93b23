// The atomic functions and the `Atomic` class inside a kernel.
import type { AtomicOp } from '@tessamp/ir';
import { cast } from '../arithmetic.js';
import { withBigint } from '../bigint/syntax.js';
import { constantBigint, fromWords, lowBitsOf } from '../bigint/values.js';
import { equality, forEachUsable, toNumber } from '../coercions.js';
import type { Context } from '../context.js';
import type { Node } from '../graph.js';
import { type Bigint, boolean, describe, number, type Reference, type Term, UNDEFINED, type View } from '../terms.js';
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

/** The view that the user passed, or read from, in place of a reference. */
function viewBehind(cx: Context, term: Term): string {
  if (term.kind === 'view') return cx.spellings.of(term);
  return term.kind === 'number' && term.node.op === 'load' ? term.node.place.name : 'view';
}

function withReference(cx: Context, name: string, term: Term, use: (reference: Reference) => Term): Term {
  return forEachUsable(
    cx,
    term,
    (option) => option.kind === 'reference',
    (option) =>
      option.kind === 'reference'
        ? use(option)
        : cx.fail(
            `\`${name}\` expected an element, got ${describe(option)}.`,
            `Pass \`${viewBehind(cx, option)}.ref(…)\`.`,
          ),
  );
}

/** Atomics on one element. */
interface Operations {
  readonly one: Term;
  /** An operand as the element would hold it. */
  convert(term: Term): Term;
  /** Gives the previous value. */
  emit(name: AtomicOp, operands: readonly Term[]): Term;
}

function onNumbers(cx: Context, view: View, indices: readonly Node[]): Operations {
  const [place, ...where] = address(view, indices, 'the view');
  return {
    one: number(1),
    convert: (term) => number(toElement(cx, term, view.element)),
    emit: (name, operands) =>
      number(cx.emit({ op: 'atomic', name, place }, ...where, ...operands.map((term) => toNumber(cx, term)))),
  };
}

function onBigints(cx: Context, wide: 'i64' | 'u64', view: View, indices: readonly Node[]): Operations {
  if (view.planes) {
    cx.fail(
      "In tile memory, a struct's 64-bit field has no atomics.",
      `Give it tile memory of its own, with \`tileStatic('${wide}', …)\`.`,
    );
  }
  const [place, ...where] = address(view, indices, 'the view', [0, 2]);
  return {
    one: constantBigint(cx, { value: 1n }),
    convert: (term) => withBigint(cx, term, (value) => fromWords(cx, wide, lowBitsOf(cx, value))),
    emit(name, operands) {
      const words = (operands as Bigint[]).flatMap(({ low, high }) => [low, high].map((word) => cast(cx, word, 'u32')));
      const low = cx.emit({ op: 'atomic', name, place, wide }, ...where, ...words);
      return fromWords(cx, wide, { low, high: cx.emit({ op: 'result', index: 0, type: 'u32' }, low) });
    },
  };
}

function perform(cx: Context, name: string, op: AtomicOp, { view, indices }: Reference, args: readonly Term[]): Term {
  const steps = name === 'atomicFetchInc' || name === 'atomicFetchDec';
  const takesFloats = !steps && !['compareExchange', 'and', 'or', 'xor'].includes(op);
  const types = ['i32', 'u32', 'i64', 'u64', ...(takesFloats ? ['f32', 'f64'] : [])];
  const type = view.composite?.name ?? view.element;
  if (!types.includes(type)) {
    cx.fail(`\`${name}\` works on ${types.join(', ')} elements, got ${type}.`, 'Use a view of one of those types.');
  }
  if (view.root.buffer.space === 'private')
    cx.fail('A local array is not shared, so it has no atomics.', 'Use `get` and `set`.');
  const count = steps || op === 'load' ? 0 : op === 'compareExchange' ? 2 : 1;
  if (args.length !== count) cx.fail(`\`${name}\` takes ${count} operand(s), got ${args.length}.`, 'Check the call.');
  const { one, convert, emit } =
    type === 'i64' || type === 'u64' ? onBigints(cx, type, view, indices) : onNumbers(cx, view, indices);
  if (op !== 'compareExchange') return emit(op, (steps ? [one] : args).map(convert));

  const holder = args[0]!;
  const cell = holder.kind === 'object' && holder.fields.get('value');
  if (!cell) {
    cx.fail(
      `\`${name}\` expected a local \`{ value }\`, got ${describe(holder)} with no \`value\`.`,
      'Declare `const expected = { value }` in the kernel.',
    );
  }
  const expected = convert(cx.read(cell));
  const seen = emit(op, [expected, convert(args[1]!)]);
  cx.state.writeField(holder, 'value', seen);
  return boolean(equality(cx, seen, expected, false));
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
  if (key === 'elementType') return { kind: 'string', text: reference.view.composite?.name ?? reference.view.element };
  if (!reference.isAtomic || !Object.hasOwn(METHODS, key)) return undefined;
  return cx.builtin(`the method \`${key}\``, (args) => {
    const previous = perform(cx, key, METHODS[key]!, reference, args);
    return key === 'store' ? UNDEFINED : previous;
  });
}
