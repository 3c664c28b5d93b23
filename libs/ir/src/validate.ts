// Checks the invariants that types.ts states. A failure is a fault in a pass, never in the user's kernel.
import { AmpError } from '@tessamp/lang';
import { describeValue } from '@tessamp/lang/internal';
import { addressOperands, childrenOf, operandsOf, resultsOf } from './kinds.js';
import { OPS } from './ops.js';
import { isInteger, NARROW, valueType } from './scalars.js';
import type { Atomic, Body, Instruction, Kernel, Label, Value } from './types.js';
import { functionsOf } from './walk.js';

function check(holds: boolean, problem: string): void {
  if (!holds) throw new AmpError(`Invalid IR: ${problem}. Use \`print\` to see it.`);
}

function sameTypes(a: readonly Pick<Value, 'type'>[], b: readonly Value[]): boolean {
  return a.length === b.length && a.every((value, k) => value.type === b[k]!.type);
}

/** Where a body stands. A fragment is part of a kernel or a function that is not at hand. */
type Owner = Kernel | 'function' | 'fragment';

/** Throws an `AmpError` if a kernel's IR breaks a typing or scoping rule. */
export function validate(kernel: Kernel): void {
  if (![kernel?.body, kernel?.parameters, kernel?.buffers, kernel?.views].every(Array.isArray)) {
    throw new AmpError(`Expected a kernel, such as \`parse\` gives, got ${describeValue(kernel)}.`);
  }
  validateBody(kernel.body, [], [], kernel);
  for (const { body, parameters, results } of functionsOf(kernel.body))
    validateBody(body, parameters, results, 'function');
}

/** Checks the rules that need no kernel. `outer` is in scope from the start, and `results` are read at the end. */
export function validateFragment(body: Body, outer: readonly (Value | Label)[], results: readonly Value[]): void {
  validateBody(body, outer, results, 'fragment');
}

function validateBody(body: Body, outer: readonly (Value | Label)[], results: readonly Value[], owner: Owner): void {
  const [defined, inScope] = [new Set(outer), new Set(outer)];
  const define = (name: Value | Label): void => {
    check(!defined.has(name), `a ${name.kind} is defined twice`);
    defined.add(name);
    inScope.add(name);
  };
  const use = (value: Value): void => {
    if (value.kind === 'temp') check(inScope.has(value), 'a temp is used outside its scope');
    else check(Object.is(NARROW[value.type](value.value), value.value), `${value.value} is no ${value.type}`);
  };
  const visit = (list: Body, usedAtEnd: readonly Value[]): void => {
    for (const instruction of list) {
      operandsOf(instruction).forEach(use);
      validateInstruction(instruction, owner);
      if (instruction.kind === 'break') {
        check(inScope.has(instruction.label), 'a break is outside its region');
        check(instruction === list.at(-1), 'a break does not end its list');
      }
      const region = instruction.kind === 'loop' || instruction.kind === 'block';
      if (region) define(instruction.label);
      for (const child of childrenOf(instruction)) visit(child, []);
      if (region) inScope.delete(instruction.label);
      resultsOf(instruction).forEach(define);
    }
    usedAtEnd.forEach(use);
    for (const result of list.flatMap(resultsOf)) inScope.delete(result);
  };
  visit(body, results);
}

function validateInstruction(instruction: Instruction, owner: Owner): void {
  /** A rule about the kernel around an instruction. A function has none, so it may not have such an instruction. */
  const checkKernel = (holds: (kernel: Kernel) => unknown, problem: string): void =>
    check(owner === 'fragment' || (owner !== 'function' && !!holds(owner)), problem);
  if ('access' in instruction) {
    const { buffer, element, indices, lengths, strides, checked } = instruction.access;
    check(indices.length === lengths.length && indices.length === strides.length, 'an access mixes ranks');
    check(
      addressOperands(instruction.access).every(({ type }) => type === 'i32'),
      'an address is no i32',
    );
    check(!checked || owner !== 'function', 'a function has a checked access');
    if (buffer.space === 'global')
      checkKernel(({ buffers }) => buffers[buffer.binding] === buffer, 'a buffer is not bound');
    else check(buffer.element === element, 'a local buffer is reinterpreted');
    if (buffer.space === 'tile') checkKernel(({ tile }) => tile, 'tile memory is outside a tiled kernel');
  }
  switch (instruction.kind) {
    case 'op': {
      const { op, args, result } = instruction;
      const types = args.map((arg) => arg.type);
      return check(OPS[op].accepts(types, result.type), `there is no ${op}(${types.join(', ')}): ${result.type}`);
    }
    case 'parameter':
      return checkKernel(
        ({ parameters }) => parameters[instruction.index]?.type === instruction.result.type,
        'bad parameter',
      );
    case 'builtin':
      checkKernel(({ rank }) => instruction.dimension < rank && instruction.result.type === 'i32', 'bad built-in');
      return checkKernel(
        ({ tile }) => tile ?? ['global', 'domain'].includes(instruction.name),
        'the kernel has no tiles',
      );
    case 'get':
      return check(instruction.result.type === instruction.variable.type, 'a get changes type');
    case 'set':
      return check(instruction.value.type === instruction.variable.type, 'a set changes type');
    case 'load':
      return check(instruction.result.type === valueType(instruction.access.element), 'a load changes type');
    case 'store':
      check(instruction.access.buffer.space !== 'constant', 'a constant buffer is written');
      return check(instruction.value.type === valueType(instruction.access.element), 'a store changes type');
    case 'atomic':
      return validateAtomic(instruction);
    case 'call': {
      const { args, results, callee } = instruction;
      return check(
        sameTypes(args, callee.parameters) && sameTypes(results, callee.results),
        `bad call to ${callee.id}`,
      );
    }
    case 'if':
      return check(instruction.condition.type === 'bool', 'a condition is no bool');
    case 'barrier':
    case 'fence':
      return checkKernel(({ tile }) => tile, `a ${instruction.kind} is outside a tiled kernel`);
    case 'collective': {
      const { op, args, results, source, left, right } = instruction;
      check(
        [results, left, right].every((list) => sameTypes(list, args)),
        'a collective changes type',
      );
      check(source?.type === (op === 'broadcast' ? 'i32' : undefined), 'a collective has a bad source');
      return checkKernel(({ tile }) => tile, 'a collective is outside a tiled kernel');
    }
    case 'report':
      return check(owner !== 'function', 'a function reports');
    default:
      // Scoping is the only rule for these.
      instruction.kind satisfies 'intrinsic' | 'loop' | 'block' | 'break';
  }
}

function validateAtomic(atomic: Atomic): void {
  const { op, access, args, result, wide, high } = atomic;
  const type = valueType(access.element);
  const allowed = isInteger(type) || !['compareExchange', 'and', 'or', 'xor'].includes(op);
  check((!wide || type === 'u32') && !!high === !!(wide && result), 'a wide atomic is not in two words');
  check(allowed && type === access.element, `there is no atomic ${op} on ${access.element}`);
  check(['global', 'tile'].includes(access.buffer.space), 'an atomic is on unshared memory');
  check(
    args.length === (op === 'load' ? 0 : op === 'compareExchange' ? 2 : 1) * (wide ? 2 : 1),
    `bad operands to atomic ${op}`,
  );
  check(
    [...args, ...resultsOf(atomic)].every((value) => value.type === type),
    'an atomic changes type',
  );
}
