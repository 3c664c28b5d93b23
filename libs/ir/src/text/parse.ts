// Reads the IR's text form. It checks the syntax and resolves names, and leaves types and scopes to `validate`.
import { AmpError, type ElementType } from '@tessamp/lang';
import { describeValue, ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import { constant, label, temp } from '../builder.js';
import { type OpName, OPS } from '../ops.js';
import { SCALARS, type ScalarType } from '../scalars.js';
import { NOWHERE, type Position, type Source } from '../source.js';
import type * as ir from '../types.js';
import { VIEW_FLAGS } from './print.js';
import { Tokens } from './tokens.js';

/** Twice what the front end allows, and far from the end of the stack. */
const MAX_DEPTH = 400;

/** Reads a kernel in the text form. It throws an `AmpError` that names the line if the text is malformed. */
export function parse(text: string): ir.Kernel {
  const { tokens, kernel } = parseUnit(text);
  return kernel ?? tokens.fail('a kernel');
}

/** Reads text that ends with a function, and gives that function. */
export function parseFunction(text: string): ir.IrFunction {
  const { tokens, functions } = parseUnit(text);
  return functions.at(-1) ?? tokens.fail('a function');
}

function parseUnit(text: string): { tokens: Tokens; functions: ir.IrFunction[]; kernel: ir.Kernel | undefined } {
  if (typeof text !== 'string') throw new AmpError(`Expected the text of a kernel's IR, got ${describeValue(text)}.`);
  const t = new Tokens(text);
  const [sources, functions] = [new Map<string, Source>(), new Map<string, ir.IrFunction>()];
  const [temps, labels] = [new Map<string, ir.Temp>(), new Map<string, ir.Label>()];
  const [buffers, variables] = [new Map<string, ir.Buffer>(), new Map<string, ir.Variable>()];
  let depth = 0;

  const type = (): ScalarType => t.expect(...(Object.keys(SCALARS) as ScalarType[]));
  const element = (): ElementType => t.expect(...(Object.keys(ELEMENT_ARRAYS) as ElementType[]));
  const values = (brackets: '()' | '[]'): ir.Value[] => t.list(brackets, value);

  function value(): ir.Value {
    if (t.next[0] === '%') return t.known(temps, 'a temp');
    if (t.next === 'true' || t.next === 'false') return constant('bool', +(t.take() === 'true'));
    // Not `constant`, which would round away a mistake that the validator should report.
    return { kind: 'constant', value: t.number(), type: t.skip(':') ? type() : 'i32' };
  }

  function definition(): ir.Temp {
    const name = t.fresh(temps, '%');
    t.expect(':');
    return temps.set(name, temp(type())).get(name)!;
  }

  /** A variable has the type of the first value that it gives or takes. */
  function variable(name: string, { type }: ir.Value): ir.Variable {
    return variables.get(name) ?? variables.set(name, { type }).get(name)!;
  }

  function position(): Position {
    if (!t.skip('at')) return NOWHERE;
    return { source: t.known(sources, 'a source'), start: (t.expect(':'), t.count()), end: (t.expect(':'), t.count()) };
  }

  function buffer(): ir.Buffer {
    const binding = /^global(-?\d+)$/.exec(t.next)?.[1];
    if (binding && !buffers.has(t.next)) buffers.set(t.next, { space: 'global', binding: Number(binding) });
    return t.known(buffers, 'a buffer');
  }

  const access = (): ir.Access => ({
    element: element(),
    buffer: buffer(),
    indices: values('[]'),
    lengths: (t.expect('within'), values('[]')),
    strides: t.skip('strides') ? values('[]') : [constant('i32', 1)],
    offset: t.skip('offset') ? value() : constant('i32', 0),
    ...(t.skip('inElement') && { inElement: true }),
    checked: !t.skip('unchecked'),
    ...(t.skip('view') && { view: t.count() }),
    name: t.string(''),
    position: position(),
  });

  function instruction(): ir.Instruction {
    const results = t.next[0] === '%' ? t.several(definition) : [];
    if (results.length > 0) t.expect('=');
    const kind = Object.hasOwn(OPS, t.next) ? 'op' : (t.next as ir.Instruction['kind']);
    const word = t.next;
    if (word === 'op' || !Object.hasOwn(readers, kind)) t.fail('an instruction');
    const [least, most, read] = readers[kind];
    if (results.length < least || results.length > most)
      t.fail(`an instruction that gives ${results.length} result(s)`);
    t.take();
    return { kind, ...read(results, word) } as ir.Instruction;
  }

  const region = (): Omit<ir.Region, 'kind'> => {
    const name = t.fresh(labels, 'L');
    return { label: labels.set(name, label()).get(name)!, body: body() };
  };
  const synchronization = (): Omit<ir.Synchronization, 'kind'> => ({
    memory: t.expect('all', 'global', 'tile'),
    position: position(),
  });
  const audit = (): Pick<ir.Call, 'audit'> => (t.skip('audit') ? { audit: position() } : {});
  const variableName = (): string => t.match(/^\$/, 'a variable');

  /** For each kind, the least and the most results that it has, and how to read its fields. */
  // prettier-ignore
  const readers: {
    readonly [K in ir.Instruction['kind']]: [number, number, (results: ir.Temp[], word: string) => Omit<ir.Instruction & { kind: K }, 'kind'>];
  } = {
    op: [1, 1, ([result], op) => ({
      result: result!, op: op as OpName, args: t.several(value), ...audit(),
    })],
    parameter: [1, 1, ([result]) => ({ result: result!, index: t.count() })],
    builtin: [1, 1, ([result]) => ({ result: result!, name: t.expect('global', 'local', 'tile', 'domain'), dimension: t.count() })],
    get: [1, 1, ([result]) => ({ result: result!, variable: variable(variableName(), result!) })],
    set: [0, 0, () => {
      const [name, , given] = [variableName(), t.expect(','), value()];
      return { variable: variable(name, given), value: given };
    }],
    load: [1, 1, ([result]) => ({ result: result!, access: access() })],
    store: [0, 0, () => ({ value: value(), access: (t.expect(','), access()) })],
    atomic: [0, 2, ([result, high]) => ({
      ...(t.skip('i64') ? { wide: 'i64' as const } : t.skip('u64') && { wide: 'u64' as const }), ...(high && { high }),
      result, op: t.expect('load', 'exchange', 'compareExchange', 'add', 'sub', 'min', 'max', 'and', 'or', 'xor'),
      args: values('()'), access: access(),
    })],
    barrier: [0, 0, synchronization],
    fence: [0, 0, synchronization],
    collective: [0, Infinity, (results) => {
      const side = (): ir.Variable[] => t.list('()', variableName).map((name, k) => variable(name, results[k] ?? t.fail('a result for each operand')));
      return {
        results, op: t.expect('reduce', 'inclusiveScan', 'exclusiveScan', 'broadcast'), args: values('()'),
        source: t.skip('from') ? value() : undefined, ...(t.skip('tried') && { tried: true }),
        position: position(), left: side(), right: side(), combine: body(),
      };
    }],
    call: [0, Infinity, (results) => ({ results, callee: t.known(functions, 'a function'), args: values('()'), ...audit() })],
    intrinsic: [0, 1, ([result]) => ({
      result, effect: t.expect('reads', 'synchronizes', 'reports', 'exits'), name: t.string(), immediate: t.number(), args: values('()'),
    })],
    report: [0, 0, () => ({
      severity: t.expect('print', 'error', 'abort', 'fault'), format: t.string(), args: values('()'),
      ...(t.next[0] === '"' && { remedy: t.string() }), position: position(),
    })],
    if: [0, 0, () => ({ condition: value(), ...(t.skip('rarely') && { rare: true }), ...(t.skip('spreads') && { spreads: true }),
      then: body(), else: t.skip('else') ? body() : [] })],
    loop: [0, 0, region],
    block: [0, 0, region],
    break: [0, 0, () => ({ label: t.known(labels, 'a label') })],
  };

  function body(): ir.Body {
    if (++depth > MAX_DEPTH) t.fail(`at most ${MAX_DEPTH} levels of nesting`);
    const list: ir.Instruction[] = [];
    for (t.expect('{'); !t.skip('}');) list.push(instruction());
    depth--;
    return list;
  }

  function kernel(): ir.Kernel {
    const rank = (t.expect('rank'), t.count());
    const tile = t.skip('tile') ? t.list('[]', () => t.count()) : undefined;
    const length = t.skip('buffers') ? Number(t.match(/^\d{1,5}$/, 'fewer than 100000 buffers')) : 0;
    const bound = Array.from({ length }, (_, binding): ir.GlobalBuffer => ({ space: 'global', binding }));
    for (const one of bound) buffers.set(`global${one.binding}`, one);
    const [parameters, views]: [ir.Kernel['parameters'][number][], ir.KernelView[]] = [[], []];
    while (t.skip('parameter') && t.expect(`${parameters.length}`))
      parameters.push({ type: type(), name: t.string('') });
    while (t.skip('view') && t.expect(`${views.length}`)) {
      const view = {
        buffer: buffer() as ir.GlobalBuffer,
        name: t.string(''),
        reads: false,
        writes: false,
        fills: false,
      };
      for (const flag of VIEW_FLAGS) view[flag] = t.skip(flag);
      views.push(view);
    }
    const doubles = t.skip('doubles') ? { reason: t.string(), position: position() } : undefined;
    const named: ir.TiledParameter[] = [];
    while (t.skip('index')) named.push({ name: t.string(), position: position() });
    const optional = named.length > 0 && { tiledParameters: named };
    return { rank, tile, parameters, buffers: bound, views, doubles, ...optional, body: body() };
  }

  while (t.next) {
    for (const names of [temps, labels, variables]) names.clear();
    const space = t.expect('source', 'tile', 'private', 'constant', 'function', 'kernel');
    if (space === 'kernel') {
      const found = kernel();
      return t.next ? t.fail('nothing after the kernel') : { tokens: t, functions: [], kernel: found };
    } else if (space === 'source') {
      sources.set(t.fresh(sources, 's'), { text: t.string() });
    } else if (space === 'function') {
      const [name, parameters] = [t.fresh(functions, '@'), t.list('()', definition)];
      const head = { id: t.string(name.slice(1)), parameters, rare: t.skip('rare') };
      functions.set(name, { ...head, body: body(), results: (t.expect('return'), values('()')) });
    } else {
      const [name, head] = [t.fresh(buffers, '#'), { name: t.string(''), element: element() }];
      if (space === 'constant') buffers.set(name, { space, ...head, data: t.list('[]', () => t.number()) });
      else buffers.set(name, { space, ...head, length: [t.expect('['), t.count(), t.expect(']')][1] as number });
    }
  }
  return { tokens: t, functions: [...functions.values()], kernel: undefined };
}
