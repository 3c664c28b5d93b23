// Compiles a library function, such as `precise.exp`, to one IR function that every kernel shares.
import { type IrFunction, temp } from '@tessamp/ir';
import { AmpError } from '@tessamp/lang';
import { type AnyFunction, brandOf } from '@tessamp/lang/internal';
import { invoke } from './frontend/calls.js';
import { closureOf } from './frontend/captures.js';
import { Context } from './frontend/context.js';
import { createContext } from './frontend/create-context.js';
import { parseFunction } from './frontend/parse.js';
import { CaptureRecorder } from './frontend/recorder.js';
import { describe, isScalar, number, type Term } from './frontend/terms.js';
import { Bindings } from './lowering/bindings.js';
import { Lowering } from './lowering/lowering.js';
import type { LibraryRoutine } from './math.js';
import { Facts } from './numbers/facts.js';
import { inferNumbers } from './numbers/numbers.js';

const routines = /*#__PURE__*/ new WeakMap<AnyFunction, LibraryRoutine>();

export function compileLibraryFunction(fn: AnyFunction): IrFunction {
  return routineOf(fn).callee;
}

export function routineOf(fn: AnyFunction): LibraryRoutine {
  let routine = routines.get(fn);
  if (!routine) routines.set(fn, (routine = compileRoutine(fn)));
  return routine;
}

function compileRoutine(fn: AnyFunction): LibraryRoutine {
  const brand = brandOf(fn);
  if (brand?.kind !== 'library') throw new AmpError('Expected a function made by `libraryFunction`.');
  const parsed = parseFunction(brand.captures.toString(), (problem) => {
    throw new AmpError(`${brand.id} ${problem}`);
  });
  const cx: Context = createContext(parsed, new CaptureRecorder(brand.captures()), {
    isLibrary: true,
    library: routineOf,
  });
  const parameters = brand.parameters.map(temp);
  const args = parameters.map((parameter) => number(cx.emit({ op: 'input', temp: parameter })));
  const returned = invoke(cx, closureOf(cx, parsed, 0, { name: brand.id, original: fn }), args);
  const fields = returned.kind === 'object' ? [...returned.fields.keys()].sort() : undefined;
  const terms: Term[] =
    returned.kind === 'object' ? fields!.map((key) => cx.read(returned.fields.get(key)!)) : [returned];
  const nodes = terms.map((term) => {
    if (!isScalar(term))
      cx.fail(`${brand.id} returns ${describe(term)}.`, 'Return a number, a boolean or a flat object of those.');
    return term.kind === 'boolean' ? cx.emit({ op: 'cast', type: 'bool' }, term.node) : term.node;
  });
  const facts = new Facts({ values: [], domain: undefined, reals: 'f32', emulatesDoubles: () => false });
  const numbers = inferNumbers({ list: cx.list, results: nodes, tile: undefined, isLibrary: true }, facts);
  const { body, results } = new Lowering(numbers, new Bindings(new Map()), () => undefined).run(parameters);
  return { callee: { id: brand.id, parameters, body, results, rare: brand.rare ?? false }, fields };
}
