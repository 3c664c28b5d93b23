// Prints the IR's text form, which `parse` reads back. The package's README gives the grammar.
import { isConstant } from '../builder.js';
import { resultsOf } from '../kinds.js';
import { NOWHERE, type Position, type Source } from '../source.js';
import type { Access, Body, Buffer, Instruction, IrFunction, Kernel, Value } from '../types.js';
import { functionsOf, namer } from '../walk.js';

/** Options of `print`. */
export interface PrintOptions {
  /** Whether to include source text and positions, which only error messages need. The default is true. */
  readonly positions?: boolean;
}

const quote = JSON.stringify;
const number = (x: number): string => (Object.is(x, -0) ? '-0' : String(x));
/** Joins the parts that are present. */
const words = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

/** A kernel or a function, with all that it calls, as text that `parse` reads back exactly. */
export function print(root: Kernel | IrFunction, { positions = true }: PrintOptions = {}): string {
  const [sources, buffers] = [new Map<Source, string>(), new Map<Buffer, string>()];
  const functions = new Map<IrFunction, string>();
  let [temp, variable, label] = [namer('%'), namer('$'), namer('L')];

  function value(v: Value): string {
    if (v.kind === 'temp') return temp(v);
    return v.type === 'bool' ? String(v.value === 1) : number(v.value) + (v.type === 'i32' ? '' : `:${v.type}`);
  }
  const list = (values: readonly Value[]): string => values.map(value).join(', ');
  const typed = (values: readonly Value[]): string => values.map((v) => `${temp(v)}:${v.type}`).join(', ');

  function at({ source, start, end }: Position): string | false {
    if (!positions || source === NOWHERE.source) return false;
    if (!sources.has(source)) sources.set(source, `s${sources.size}`);
    return `at ${sources.get(source)}:${start}:${end}`;
  }

  function buffer(b: Buffer): string {
    if (b.space === 'global') return `global${b.binding}`;
    if (!buffers.has(b)) buffers.set(b, `#${buffers.size}`);
    return buffers.get(b)!;
  }

  const access = (a: Access): string =>
    words(
      `${a.element} ${buffer(a.buffer)}[${list(a.indices)}] within [${list(a.lengths)}]`,
      !(a.strides.length === 1 && isConstant(a.strides[0]!, 1)) && `strides [${list(a.strides)}]`,
      !isConstant(a.offset, 0) && `offset ${value(a.offset)}`,
      a.inElement && 'inElement',
      !a.checked && 'unchecked',
      a.view !== undefined && `view ${a.view}`,
      a.name && quote(a.name),
      at(a.position),
    );

  function text(i: Instruction, indent: string): string {
    const nested = (body: Body): string => `{\n${lines(body, `${indent}  `)}${indent}}`;
    switch (i.kind) {
      case 'op':
        return words(i.op, list(i.args), i.audit && words('audit', at(i.audit)));
      case 'parameter':
        return `parameter ${i.index}`;
      case 'builtin':
        return `builtin ${i.name} ${i.dimension}`;
      case 'get':
        return `get ${variable(i.variable)}`;
      case 'set':
        return `set ${variable(i.variable)}, ${value(i.value)}`;
      case 'load':
        return `load ${access(i.access)}`;
      case 'store':
        return `store ${value(i.value)}, ${access(i.access)}`;
      case 'atomic':
        return words('atomic', i.wide, `${i.op}(${list(i.args)})`, access(i.access));
      case 'barrier':
      case 'fence':
        return words(i.kind, i.memory, at(i.position));
      case 'collective': {
        const operands = [i.left, i.right].map((side) => `(${side.map(variable).join(', ')})`).join(' ');
        const source = i.source && `from ${value(i.source)}`;
        return words(
          `collective ${i.op}(${list(i.args)})`,
          source,
          i.tried ? 'tried' : undefined,
          at(i.position),
          operands,
          nested(i.combine),
        );
      }
      case 'call':
        return words(`call ${functions.get(i.callee)}(${list(i.args)})`, i.audit && words('audit', at(i.audit)));
      case 'intrinsic':
        return `intrinsic ${i.effect} ${quote(i.name)} ${number(i.immediate)}(${list(i.args)})`;
      case 'report':
        return words(
          `report ${i.severity} ${quote(i.format)}(${list(i.args)})`,
          i.remedy && quote(i.remedy),
          at(i.position),
        );
      case 'if':
        return words(
          `if ${value(i.condition)}`,
          i.rare && 'rarely',
          i.spreads && 'spreads',
          nested(i.then),
          i.else.length > 0 && `else ${nested(i.else)}`,
        );
      case 'loop':
      case 'block':
        return `${i.kind} ${label(i.label)} ${nested(i.body)}`;
      case 'break':
        return `break ${label(i.label)}`;
    }
  }

  function lines(body: Body, indent: string): string {
    const results = (i: Instruction): string => typed(resultsOf(i)).replace(/.+/, '$& = ');
    return body.map((i) => `${indent}${results(i)}${text(i, indent)}\n`).join('');
  }

  function definition(fn: IrFunction): string {
    // Functions may share an id, and an id may have any characters.
    const plain = `@${fn.id.replace(/[^\w.]/g, '_')}`;
    const name = [...functions.values()].includes(plain) ? `${plain}@${functions.size}` : plain;
    functions.set(fn, name);
    const head = words(
      `function ${name}(${typed(fn.parameters)})`,
      name !== `@${fn.id}` && quote(fn.id),
      fn.rare && 'rare',
    );
    return `${head} {\n${lines(fn.body, '  ')}} return (${list(fn.results)})\n`;
  }

  function kernel({ rank, tile, buffers: bound, parameters, views, doubles, tiledParameters, body }: Kernel): string {
    const head = [
      words(`kernel rank ${rank}`, tile && `tile [${tile.join(', ')}]`, `buffers ${bound.length}`),
      ...parameters.map(({ name, type }, k) => `parameter ${k} ${type} ${quote(name)}`),
      ...views.map((view, k) =>
        words(`view ${k}`, buffer(view.buffer), quote(view.name), ...VIEW_FLAGS.filter((flag) => view[flag])),
      ),
      ...(doubles ? [words('doubles', quote(doubles.reason), at(doubles.position))] : []),
      ...(tiledParameters ?? []).map(({ name, position }) => words('index', quote(name), at(position))),
    ];
    return `${head.join('\n  ')}\n{\n${lines(body, '  ')}}\n`;
  }

  const definitions = [...functionsOf(root.body), root].map((unit) => {
    [temp, variable, label] = [namer('%'), namer('$'), namer('L')];
    return 'rank' in unit ? kernel(unit) : definition(unit);
  });
  const declarations = [
    ...[...sources].map(([source, name]) => `source ${name} ${quote(source.text)}\n`),
    ...([...buffers] as [Exclude<Buffer, { space: 'global' }>, string][]).map(([b, name]) => {
      const contents = b.space === 'constant' ? Array.from(b.data, number).join(', ') : b.length;
      return `${b.space} ${name} ${quote(b.name)} ${b.element} [${contents}]\n`;
    }),
  ];
  return [declarations.join(''), ...definitions].filter(Boolean).join('\n');
}

export const VIEW_FLAGS = ['reads', 'writes', 'fills'] as const;
