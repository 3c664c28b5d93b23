// Prints the body of the kernel, or of a function, as WGSL statements. It has been legalized, so it has no labels.
import { childrenOf, contains, effectOf, operandsOf, variablesOf } from '@tessamp/ir';
import type { Access, Body, Buffer, Call, Instruction, IrFunction, MemoryInstruction, Region } from '@tessamp/ir';
import type { Value, Variable } from '@tessamp/ir';
import { analyseLoop, breaksTo, definitionsOf, isConstant, namer, neverEnds, strideOf } from '@tessamp/ir/internal';
import { unexpected } from '@tessamp/ir/internal';
import { elementSize } from '@tessamp/lang/internal';
import { type OperationContext, printOperation } from './operations.js';
import { printAtomic, printLoad, printStore, type Storage } from './storage.js';
import { literal, reinterpret, typeName } from './values.js';

/** Where a buffer's elements are. `base` is a `u32` expression, in bytes. */
export interface Place {
  readonly storage: Storage;
  readonly base?: string;
  /** Gives an element's distance from the base, if that is not its number. */
  readonly spread?: (element: string) => string;
}

export interface Surroundings extends Pick<OperationContext, 'strict' | 'refines'> {
  place(buffer: Buffer): Place;
  functionName(fn: IrFunction): string;
}

export class StatementPrinter {
  readonly lines: string[] = [];
  readonly #surroundings: Surroundings;
  readonly #definitions: Map<Value, Instruction>;
  readonly #context: OperationContext;
  readonly #temp = namer('t');
  readonly #variable = namer('v');
  readonly #address = namer('a');
  #depth = 1;

  constructor(body: Body, surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.#definitions = definitionsOf(body);
    this.#context = {
      strict: surroundings.strict,
      refines: surroundings.refines,
      value: (value) => this.value(value),
      definition: (value) => {
        const definition = this.#definitions.get(value);
        return definition?.kind === 'op' ? definition : undefined;
      },
    };
    for (const variable of variablesOf(body)) this.#add(`var ${this.#variable(variable)}: ${typeName(variable.type)};`);
    this.#list(body);
  }

  /** Parameters and built-ins are named once, at the top of the entry point. */
  value(value: Value): string {
    if (value.kind === 'constant') return literal(value);
    const definition = this.#definitions.get(value);
    if (definition?.kind === 'parameter') return `p${definition.index}`;
    return definition?.kind === 'builtin' ? `${definition.name}${definition.dimension}` : this.#temp(value);
  }

  #add(...lines: string[]): void {
    for (const line of lines) this.lines.push('  '.repeat(this.#depth) + line);
  }

  #list(body: Body): void {
    /** What is known of variables, from the `set`s since the last branch or loop. */
    const fresh = new Map<Variable, Value>();
    for (const instruction of body) {
      this.#instruction(instruction, fresh);
      if (instruction.kind === 'set') fresh.set(instruction.variable, instruction.value);
      else if (childrenOf(instruction).length > 0) fresh.clear();
    }
  }

  #nested(opening: string, body: Body): void {
    this.#add(opening);
    this.#depth++;
    this.#list(body);
    this.#depth--;
  }

  #instruction(instruction: Instruction, fresh: ReadonlyMap<Variable, Value>): void {
    switch (instruction.kind) {
      case 'parameter':
      case 'builtin':
      case 'fence':
        // The first two are named in the prologue. WGSL has no fence, so fenced memory is accessed atomically.
        return;
      case 'report':
        // `lowerFailures` leaves only those that are proved never to run.
        return;
      case 'intrinsic': {
        const args = [
          ...instruction.args.map((arg) => this.value(arg)),
          ...(instruction.name === 'vote' ? ['lane'] : []),
        ];
        return this.#add(`let ${this.value(instruction.result!)} = ${instruction.name}(${args.join(', ')});`);
      }
      case 'block':
      case 'loop':
        return this.#loop(instruction, fresh);
      case 'op':
        return this.#add(`let ${this.value(instruction.result)} = ${printOperation(instruction, this.#context)};`);
      case 'get':
        return this.#add(`let ${this.value(instruction.result)} = ${this.#variable(instruction.variable)};`);
      case 'set':
        return this.#add(`${this.#variable(instruction.variable)} = ${this.value(instruction.value)};`);
      case 'load':
      case 'store':
      case 'atomic':
        return this.#memory(instruction);
      case 'barrier':
        if (instruction.memory !== 'tile') this.#add('storageBarrier();');
        return this.#add('workgroupBarrier();');
      case 'call':
        return this.#call(instruction);
      case 'if': {
        const { condition, then, else: otherwise } = instruction;
        if (then.length === 0) this.#nested(`if !${this.value(condition)} {`, otherwise);
        else this.#nested(`if ${this.value(condition)} {`, then);
        if (then.length > 0 && otherwise.length > 0) this.#nested('} else {', otherwise);
        return this.#add('}');
      }
      case 'break':
        return this.#add('break;');
      default:
        return unexpected(instruction.kind satisfies 'collective');
    }
  }

  #loop(loop: Region, fresh: ReadonlyMap<Variable, Value>): void {
    // WGSL would take a barrier in a loop to be reached again after a divergent break, but not one in a switch.
    if (neverEnds(loop.body)) {
      this.#nested('switch 0 { default {', loop.body);
      return this.#add('} }');
    }
    if (this.#countedLoop(loop, fresh) || this.#whileLoop(loop)) return;
    this.#nested('loop {', loop.body);
    // A loop with no way out is a compile error.
    if (!breaksTo(loop.body, loop.label)) this.#add('  if launch.zero != 0u { break; }');
    this.#add('}');
  }

  /** Tint adds a 64-bit counter to every loop that it cannot prove to end. It can for `for (…; k < n; k++)`. */
  #countedLoop(loop: Region, fresh: ReadonlyMap<Variable, Value>): boolean {
    const { spine, exit, inductions } = analyseLoop(loop, this.#definitions);
    const [read, test, branch, ...rest] = spine.filter(({ kind }) => kind !== 'parameter' && kind !== 'builtin');
    if (!exit || read?.kind !== 'get' || test !== exit.test || test.op !== 'lt' || branch !== exit.branch) return false;
    const [{ variable }, [counter, bound]] = [read, test.args as [Value, Value]];
    const induction = inductions.get(variable);
    if (branch.else.length > 1 || induction?.current !== counter || bound === counter || strideOf(induction) !== 1)
      return false;
    const name = this.value(counter);
    const start = fresh.has(variable) ? this.value(fresh.get(variable)!) : this.#variable(variable);
    const tested = contains(rest, (other) => operandsOf(other).includes(test.result));
    this.#nested(
      `for (var ${name} = ${start}; ${name} < ${this.value(bound)}; ${name}++) {`,
      tested ? [test, ...rest] : rest,
    );
    this.#add('}');
    return true;
  }

  /** An innermost `while` loop gets a 32-bit counter in that form, and starts again if the counter ever runs out. */
  #whileLoop(loop: Region): boolean {
    const { spine, exit, inductions } = analyseLoop(loop, this.#definitions);
    const at = spine.findIndex((line) => effectOf(line) !== 'none' || line.kind === 'set');
    if (!exit || spine[at] !== exit.branch || exit.branch.else.length > 1) return false;
    // A loop that tests a counter may be short, or one that a driver would unroll.
    if (spine.slice(0, at).some((line) => line.kind === 'get' && inductions.has(line.variable))) return false;
    const ends = (line: Instruction): boolean => effectOf(line) === 'jumps' || effectOf(line) === 'synchronizes';
    if (contains(spine.slice(at + 1), ends)) return false;
    this.#nested('loop {', [...spine.slice(0, at), { ...exit.branch, then: [] }]);
    this.#depth++;
    this.#nested('for (var turn = 0u; turn < 0xffffffffu; turn++) {', loop.body);
    this.#add('}');
    this.#depth--;
    this.#add('}');
    return true;
  }

  #call({ callee, args, results }: Call): void {
    const list = args.map((arg) => this.value(arg)).join(', ');
    const call = `${this.#surroundings.functionName(callee)}(${list})`;
    const [first = '', ...others] = results.map((result) => this.value(result));
    if (others.length === 0) return this.#add(`let ${first} = ${call};`);
    this.#add(`let ${first}s = ${call};`, ...[first, ...others].map((name, k) => `let ${name} = ${first}s.r${k};`));
  }

  /** Names the element's number. */
  #locate(access: Access, { base, spread }: Place): string {
    const { offset, indices, strides } = access;
    const terms = indices.map((index, d) =>
      [index, strides[d]!].filter((value, k) => k === 0 || !isConstant(value, 1)),
    );
    if (!isConstant(offset, 0)) terms.unshift([offset]);
    // A constant address past the end of a fixed array would be a compile error, but a `let` is never constant.
    const element = terms.map((factors) => factors.map((value) => this.#unsigned(value)).join(' * ')).join(' + ');
    const sum = [spread ? spread(element) : element];
    if (base) sum.push(`${base} / ${elementSize(access.element)}u`);
    const name = this.#address({});
    this.#add(`let ${name} = ${sum.join(' + ')};`);
    return name;
  }

  #unsigned(value: Value): string {
    return value.kind === 'constant' ? `${value.value >>> 0}u` : reinterpret(this.value(value), value.type, 'u32');
  }

  #memory(instruction: MemoryInstruction): void {
    const { access } = instruction;
    const place = this.#surroundings.place(access.buffer);
    const { storage } = place;
    const address = this.#locate(access, place);
    if (instruction.kind === 'load') {
      this.#add(`let ${this.value(instruction.result)} = ${printLoad(storage, access.element, address)};`);
    } else if (instruction.kind === 'store') {
      this.#add(...printStore(storage, access.element, address, this.value(instruction.value)));
    } else {
      const args = instruction.args.map((arg) => this.value(arg));
      const result = instruction.result ? this.value(instruction.result) : `${address}_result`;
      this.#add(...printAtomic(storage, instruction, address, args, result));
    }
  }
}
