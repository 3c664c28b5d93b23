// Checks the invariants that types.ts states. A failure is a fault in a pass, never in the user's kernel.
import { isInteger, NARROW, OPS, valueType } from './ops.js';
import type { Access, Atomic, Body, Instruction, Kernel, Label, Value } from './types.js';
import { addressOperands, childrenOf, functionsOf, operandsOf, resultsOf } from './walk.js';

function check(holds: boolean, problem: string): void {
  if (!holds) throw new TypeError(`Invalid IR: ${problem}.`);
}

function sameTypes(a: readonly Value[], b: readonly Value[]): boolean {
  return a.length === b.length && a.every((value, k) => value.type === b[k]!.type);
}

/** Throws if a kernel's IR breaks a typing or scoping rule. */
export function validate(kernel: Kernel): void {
  validateBody(kernel.body, [], [], kernel);
  for (const { body, parameters, results } of functionsOf(kernel.body)) validateBody(body, parameters, results);
}

function validateBody(body: Body, parameters: readonly Value[], results: readonly Value[], kernel?: Kernel): void {
  const defined = new Set<Value | Label>(parameters);
  const inScope = new Set<Value | Label>(parameters);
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
      validateInstruction(instruction, kernel);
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

/** `kernel` is absent inside a function. */
function validateInstruction(instruction: Instruction, kernel: Kernel | undefined): void {
  if ('access' in instruction) validateAccess(instruction.access, kernel);
  switch (instruction.kind) {
    case 'op': {
      const { op, args, result } = instruction;
      const types = args.map((arg) => arg.type);
      return check(OPS[op].accepts(types, result.type), `there is no ${op}(${types.join(', ')}): ${result.type}`);
    }
    case 'parameter':
      return check(kernel?.parameters[instruction.index]?.type === instruction.result.type, 'bad parameter');
    case 'builtin':
      check(instruction.dimension < (kernel?.rank ?? 0), 'a built-in has no such dimension');
      return check(!!kernel?.tile || ['global', 'domain'].includes(instruction.name), 'the kernel has no tiles');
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
    case 'call':
      check(sameTypes(instruction.args, instruction.callee.parameters), `bad arguments to ${instruction.callee.id}`);
      return check(
        sameTypes(instruction.results, instruction.callee.results),
        `bad results of ${instruction.callee.id}`,
      );
    case 'if':
      return check(instruction.condition.type === 'bool', 'a condition is no bool');
    case 'barrier':
    case 'fence':
      return check(!!kernel?.tile, `a ${instruction.kind} is outside a tiled kernel`);
    case 'report':
      return check(!!kernel, 'a function reports');
  }
}

function validateAccess(access: Access, kernel: Kernel | undefined): void {
  const { buffer, indices, lengths, strides } = access;
  check(indices.length === lengths.length && indices.length === strides.length, 'an access mixes ranks');
  check(
    addressOperands(access).every((value) => value.type === 'i32'),
    'an address is no i32',
  );
  if (buffer.space === 'global') check(kernel?.buffers[buffer.binding] === buffer, 'a buffer is not bound');
  else check(buffer.element === access.element, 'a local buffer is reinterpreted');
  if (buffer.space === 'tile') check(!!kernel?.tile, 'tile memory is outside a tiled kernel');
}

function validateAtomic({ op, access, args, result }: Atomic): void {
  const type = valueType(access.element);
  const allowed = isInteger(type) || (type === 'f32' && !['compareExchange', 'and', 'or', 'xor'].includes(op));
  check(allowed && type === access.element, `there is no atomic ${op} on ${access.element}`);
  check(['global', 'tile'].includes(access.buffer.space), 'an atomic is on unshared memory');
  check(args.length === (op === 'load' ? 0 : op === 'compareExchange' ? 2 : 1), `bad operands to atomic ${op}`);
  check(
    [...args, ...(result ? [result] : [])].every((value) => value.type === type),
    'an atomic changes type',
  );
}
