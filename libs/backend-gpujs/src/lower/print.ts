// Prints float code as gpu.js source. It keeps to forms whose types every mode infers alike: all numbers are floats,
// an index is a plain name, and no loop has gpu.js's cap unless the driver has one too.
import {
  Builder,
  contains,
  functionsOf,
  inlineCalls,
  legalize,
  operandsOf,
  resultsOf,
  rewrite,
  simplify,
  variablesOf,
  walk,
} from '@tessamp/ir';
import type {
  Body,
  Call,
  Instruction,
  IntegerOp,
  Intrinsic,
  IrFunction,
  Operation,
  Temp,
  Value,
  Variable,
} from '@tessamp/ir';
import { cloneBody, countInstructions, namer, removeDeadCode, unexpected, variablesSetIn } from '@tessamp/ir/internal';
import { type Dialect, PRINTED_FEATURES } from '../dialect.js';
import { GLSL_HELPERS, type GlslFunction, hasGlsl, RESULTS } from './glsl.js';
import type { Source } from './lower.js';
import { nativeRoutine, type Routine, specialNumber } from './natives.js';
import { isIntrinsic, threadPosition, threadResult } from './primitives.js';

/** One gpu.js kernel. It is given the tables, the arrays, the packed array and its offsets, and the scalars. */
export interface Pass {
  readonly source: string;
  readonly routines: readonly Routine[];
  /** All the code, by which equal passes share a kernel. */
  readonly text: string;
  /** The sources that are gpu.js's constants, `table0` and so on. */
  readonly tables: readonly number[];
  /** Those that are arguments. */
  readonly arrays: readonly number[];
  /** Those that the mode has no more arguments for, and that follow one another in a last array. */
  readonly packed: readonly number[];
  readonly scalars: readonly number[];
}

/** What a kernel and its functions have in common. */
interface Unit {
  readonly dialect: Dialect;
  readonly routines: Map<string, Routine>;
  readonly tables: readonly number[];
  readonly arrays: number[];
  readonly packed: number[];
  readonly scalars: Set<number>;
  readonly functionName: (fn: IrFunction) => string;
}

// prettier-ignore
const INFIX = { add: '+', sub: '-', mul: '*', div: '/', eq: '===', ne: '!==', lt: '<', le: '<=', and: '&&', or: '||' };
/** gpu.js takes time quadratic in a function's names, and also in the depth of an expression. */
const MAX_INLINE_LENGTH = 160;
const MAX_COPIES = 4;
const UNROLLED_SIZE = 100;
/** `webasm` copies every argument at every pass, and a constant only once. Kernels with constants cannot be shared. */
const LONG_TABLE = 2 ** 16;

/** `body` ends each thread with `threadResult`. */
export function printPass(body: Body, sources: readonly Source[], dialect: Dialect): Pass {
  const routines = new Map<string, Routine>();
  const tables = sources.flatMap(({ buffer }, id) =>
    dialect.mode === 'webasm' && buffer.space === 'constant' && buffer.data.length >= LONG_TABLE ? id : [],
  );
  const unit: Unit = {
    dialect,
    routines,
    tables,
    arrays: [],
    packed: [],
    scalars: new Set(),
    functionName: namer('fn'),
  };
  const simple = simplify(body);
  const flat = inlineCalls(simple, (callee) => !isPrintable(callee) && !hasGlsl(callee));
  unit.arrays.push(...new Set(functionsOf(flat).flatMap((fn) => (hasGlsl(fn) ? fn.glsl.sources : []))));
  const tuned = dialect.mode === 'webasm' ? maskIfEndsEarly(unroll(flat)) : flat;
  const code = new Printer(unit).function(legalize({ body: tuned }, PRINTED_FEATURES).body);
  const { arrays, packed } = unit;
  const scalars = [...unit.scalars];
  const names = [
    ...arrays.map((id) => `array${id}`),
    ...(packed.length > 0 ? ['packed', ...packed.map((id) => `start${id}`)] : []),
    ...scalars.map((index) => `scalar${index}`),
  ];
  const source = `function (${names.join(', ')}) {\n${code}}`;
  const text = [...[...routines.values()].map((routine) => routine.source), source].join('\n');
  return { source, routines: [...routines.values()], text, tables, arrays, packed, scalars };
}

/** A gpu.js function takes floats and gives one, and sees none of the kernel's arrays. */
export function isPrintable({ parameters, body, results }: IrFunction): boolean {
  return (
    parameters.length > 0 &&
    [...parameters, ...results].every(({ type }) => type === 'f32') &&
    !contains(body, (line) => line.kind === 'load' || isIntrinsic(line, 'read'))
  );
}

/** `webasm` works out its lane masks afresh in each iteration, which can take longer than a small body does. */
function unroll(body: Body): Body {
  return rewrite(body, (loop) => {
    if (loop.kind !== 'loop' || contains(loop.body, ({ kind }) => kind === 'loop')) return loop;
    const copies = Math.min(MAX_COPIES, Math.floor(UNROLLED_SIZE / countInstructions(loop.body)));
    return copies < 2 ? loop : { ...loop, body: Array.from({ length: copies }, () => cloneBody(loop.body)).flat() };
  });
}

/**
 * When all its lanes have returned, `webasm` still runs code that is the same for every lane, which may then read
 * outside its memory or never end. Inside a branch that looks divergent it does neither.
 */
function maskIfEndsEarly(body: Body): Body {
  if (!contains(body.slice(0, -1), (line) => isIntrinsic(line, 'return'))) return body;
  const b = new Builder();
  b.emit({ kind: 'if', condition: b.op('le', 0, threadPosition(b)), then: body, else: [] });
  return b.body;
}

class Printer {
  readonly #unit: Unit;
  readonly #name = namer('t');
  readonly #variableName = namer('v');
  readonly #loopName = namer('k');
  readonly #texts = new Map<Value, string>();
  /** The variables in an inlined temp's text. */
  readonly #reads = new Map<Value, readonly Variable[]>();
  readonly #uses = new Map<Value, number>();
  /** Temps that are never inlined. */
  readonly #named = new Set<Value>();
  #code = '';

  constructor(unit: Unit) {
    this.#unit = unit;
  }

  function(body: Body, parameters: readonly Temp[] = []): string {
    parameters.forEach((parameter, k) => this.#texts.set(parameter, `x${k}`));
    walk(body, (instruction) => {
      for (const operand of operandsOf(instruction)) this.#uses.set(operand, (this.#uses.get(operand) ?? 0) + 1);
      for (const operand of this.#operandsToName(instruction)) this.#named.add(operand);
    });
    for (const variable of variablesOf(body)) {
      this.#code += `  let ${this.#variableName(variable)} = ${variable.type === 'bool' ? 'false' : '0'};\n`;
    }
    this.#list(body, '  ');
    // gpu.js wants a last `return`, even where no thread reaches it.
    return body.length > 0 && isIntrinsic(body.at(-1)!, 'return') ? this.#code : `${this.#code}  return 0;\n`;
  }

  #operandsToName(instruction: Instruction): readonly Value[] {
    if (isIntrinsic(instruction, 'read')) return instruction.args;
    if (instruction.kind !== 'op' || instruction.result.type !== 'bool') return [];
    const { op, args } = instruction;
    // These are spelled with an operand twice.
    if (op === 'xor' || op === 'select') return args;
    // In GLSL, anything more than a name after `&&` becomes a branch.
    return this.#unit.dialect.isGl && (op === 'and' || op === 'or') ? args.slice(1) : [];
  }

  #list(list: Body, indent: string): void {
    const lastUses = new Map<Value, number>();
    const directUses = new Map<Value, number>();
    list.forEach((instruction, k) => {
      for (const operand of operandsOf(instruction)) directUses.set(operand, (directUses.get(operand) ?? 0) + 1);
      walk([instruction], (inner) => operandsOf(inner).forEach((operand) => lastUses.set(operand, k)));
    });
    const line = (text: string): void => void (this.#code += `${indent}${text}\n`);
    const nested = (body: Body): void => this.#list(body, `${indent}  `);
    for (const [k, instruction] of list.entries()) {
      /** Leaves `text` to stand at each use if it may, and if no variable that it reads changes before the last. */
      const define = (result: Temp, text: string, mayInline: boolean, reads: readonly Variable[] = []): void => {
        const last = lastUses.get(result) ?? k;
        const changes = (later: Instruction, j: number): boolean =>
          later.kind === 'set'
            ? reads.includes(later.variable) && k + 1 + j < last
            : reads.some((variable) => variablesSetIn(later).has(variable));
        const isInline = mayInline && (reads.length === 0 || !list.slice(k + 1, last + 1).some(changes));
        if (!isInline) line(`const ${this.#name(result)} = ${declarable(result, text)};`);
        this.#texts.set(result, isInline ? text : this.#name(result));
        if (isInline) this.#reads.set(result, reads);
      };
      switch (instruction.kind) {
        case 'parameter':
          this.#unit.scalars.add(instruction.index);
          define(instruction.result, `scalar${instruction.index}`, false);
          break;
        case 'builtin':
          define(instruction.result, `this.thread.${'xy'[instruction.dimension]}`, false);
          break;
        case 'get':
          define(instruction.result, this.#variableName(instruction.variable), true, [instruction.variable]);
          break;
        case 'op':
        case 'call':
        case 'intrinsic':
          if (isIntrinsic(instruction, 'return')) line(`return ${this.#value(instruction.args[0]!)};`);
          if (instruction.kind === 'call' && hasGlsl(instruction.callee)) {
            const args = instruction.args.map((arg) => this.#value(arg));
            line(`const ${this.#name(instruction)} = ${this.#defineGlsl(instruction.callee)}(${args.join(', ')});`);
            instruction.results.forEach(
              (result, k) => this.#uses.has(result) && define(result, `resultCell(${k})`, false),
            );
            break;
          }
          resultsOf(instruction).forEach((result, position) => {
            if (!this.#uses.has(result)) return;
            const text = instruction.kind === 'op' ? this.#operation(instruction) : this.#call(instruction, position);
            const mayInline =
              directUses.get(result) === this.#uses.get(result) && this.#mayInline(instruction, result, text);
            define(
              result,
              text,
              mayInline,
              instruction.args.flatMap((arg) => this.#reads.get(arg) ?? []),
            );
          });
          break;
        case 'set': {
          const { variable, value } = instruction;
          line(`${this.#variableName(variable)} = ${declarable(value, this.#value(value))};`);
          break;
        }
        case 'if':
          line(`if (${this.#value(instruction.condition)}) {`);
          nested(instruction.then);
          if (instruction.else.length > 0) {
            line('} else {');
            nested(instruction.else);
          }
          line('}');
          break;
        case 'loop': {
          // gpu.js takes this `for` to be bounded, and leaves its cap out. WebGL 1 rejects a loop that looks endless.
          const counter = this.#loopName(instruction.label);
          const isCapped = this.#unit.dialect.loopLimit < Infinity;
          line(isCapped ? 'while (true) {' : `for (let ${counter} = 0; ${counter} < 1; ${counter} += 0) {`);
          nested(instruction.body);
          line('}');
          break;
        }
        case 'break':
          line('break;');
          break;
        default:
          unexpected(
            instruction.kind satisfies
              'collective' | 'load' | 'store' | 'atomic' | 'barrier' | 'fence' | 'report' | 'block',
          );
      }
    }
  }

  #mayInline(instruction: Operation | Call | Intrinsic, result: Temp, text: string): boolean {
    // gpu.js would take a choice between literals, or the result of a bit operator, for an integer.
    const looksInteger =
      instruction.kind === 'op'
        ? instruction.op === 'select' && instruction.args[1]!.kind === 'constant'
        : isIntrinsic(instruction, 'andBits');
    if (looksInteger || this.#named.has(result) || text.length > MAX_INLINE_LENGTH) return false;
    // In divergent code `webasm` blends every name that it assigns, while the engine shares a repeated operation.
    return this.#uses.get(result) === 1 || (this.#unit.dialect.mode === 'webasm' && /^\(v\d+ [-+*] \w+\)$/.test(text));
  }

  #value(value: Value): string {
    if (value.kind === 'temp') return this.#texts.get(value)!;
    const number = value.value;
    if (value.type === 'bool') return String(number === 1);
    if (Number.isNaN(number)) return this.#special('nan');
    if (Object.is(number, -0)) return value.type === 'f32' ? this.#special('minusZero') : '0';
    const size = Number.isFinite(number) ? String(Math.abs(number)) : this.#special('infinity');
    return number < 0 ? `(-${size})` : size;
  }

  #special(name: string): string {
    if (this.#unit.dialect.isGl) this.#require(`${name}Value`);
    return specialNumber(name, this.#unit.dialect);
  }

  #require(name: string): void {
    const routine = this.#unit.routines.get(name) ?? nativeRoutine(name, this.#unit.dialect);
    routine.needs?.forEach((other) => this.#require(other));
    this.#unit.routines.set(name, routine);
  }

  /** `cpu` mode computes in binary64. */
  #round(text: string): string {
    return this.#unit.dialect.mode === 'cpu' ? `Math.fround(${text})` : text;
  }

  #operation({ op, args, result }: Operation): string {
    const [a, b, c] = args.map((arg) => this.#value(arg));
    const isBoolean = result.type === 'bool';
    const round = (text: string): string => (result.type === 'f32' ? this.#round(text) : text);
    if (op === 'neg' || op === 'not') return `(${isBoolean ? '!' : '-'}${a})`;
    if (op === 'xor') return `((${a} && !${b}) || (${b} && !${a}))`;
    if (op === 'select') return isBoolean ? `((${a} && ${b}) || (!${a} && ${c}))` : `(${a} ? ${b} : ${c})`;
    if (op === 'min' || op === 'max') return `Math.${op}(${a}, ${b})`;
    if (op === 'abs' || op === 'floor' || op === 'ceil' || op === 'trunc') return `Math.${op}(${a})`;
    if (op === 'sqrt' || op === 'convert') return round(op === 'sqrt' ? `Math.sqrt(${a})` : a!);
    const infix = op satisfies
      keyof typeof INFIX | IntegerOp | 'nearest' | 'bitcast' | `${'high' | 'low' | 'from'}Bits`;
    return round(`(${a} ${INFIX[infix as keyof typeof INFIX] ?? unexpected(op)} ${b})`);
  }

  #call(call: Call | Intrinsic, position: number): string {
    const texts = call.args.map((arg) => this.#value(arg));
    const list = texts.join(', ');
    if (call.kind === 'call') return `${this.#define(call.callee, position)}(${list})`;
    const { name } = call;
    if (name === 'read') return this.#read(call.immediate, texts);
    if (name in Math) return this.#round(`Math.${name}(${list})`);
    if (name === 'andBits' && !this.#unit.dialect.isGl) return `(${texts.join(' & ')})`;
    this.#require(name);
    return `${name}(${list})`;
  }

  #read(id: number, [low, high]: readonly string[]): string {
    const { tables, arrays, packed, dialect } = this.#unit;
    if (![tables, arrays, packed].some((ids) => ids.includes(id)))
      (arrays.length < dialect.maxArrays - 1 ? arrays : packed).push(id);
    if (packed.includes(id)) return `packed[start${id} + ${low}${high ? ` + ${high} * 65536` : ''}]`;
    if (high) this.#require('cellAt');
    const name = tables.includes(id) ? `this.constants.table${tables.indexOf(id)}` : `array${id}`;
    return `${name}[${high ? `cellAt(${low}, ${high})` : low}]`;
  }

  #defineGlsl(fn: GlslFunction): string {
    const { routines, functionName } = this.#unit;
    const name = functionName(fn);
    const parameters = fn.parameters.map((_, k) => `float x${k}`).join(', ');
    const source = `float resultCell(float k) { return ${RESULTS}[int(k)]; }`;
    routines.set('resultCell', { name: 'resultCell', source, prelude: GLSL_HELPERS });
    routines.set(name, { name, source: `float ${name}(${parameters}) {\n${fn.glsl.code}\n}` });
    return name;
  }

  /** A gpu.js function gives one number, so there is one for each result. */
  #define(fn: IrFunction, position: number): string {
    const name = `${this.#unit.functionName(fn)}r${position}`;
    if (!this.#unit.routines.has(name)) {
      const code = new Printer(this.#unit).function(
        removeDeadCode([...fn.body, threadResult(fn.results[position]!)]),
        fn.parameters,
      );
      const parameters = fn.parameters.map((_, k) => `x${k}`).join(', ');
      this.#unit.routines.set(name, { name, source: `function ${name}(${parameters}) {\n${code}}`, type: 'Number' });
    }
    return name;
  }
}

/** gpu.js gives `<=`, `===` and `!==` the type of their operands. */
function declarable(value: Value, text: string): string {
  return value.type === 'bool' && text.includes('=') ? `${text} && true` : text;
}
