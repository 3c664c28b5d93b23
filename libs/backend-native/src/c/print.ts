// Prints variants of a kernel as C. Every name in it is a letter and a number, and every literal a
// number, so no text of the user's can reach the compiler.
import type { ConstantBuffer } from '@tessamp/ir';
import {
  constantOf,
  countUses,
  FRAME_MARGIN,
  type GeneratedFunction,
  isBranch,
  isVector,
  type Local,
  type Node,
} from '@tessamp/simd';
import type { Program, Scope, Variant } from '@tessamp/simd';
import { type InstructionSet, preludeFor } from './dialect.js';
import { memoryExpression, pinning, touchesMemory } from './memory.js';
import { isStridedLoad, loadsBeside, printRecordLoads } from './records.js';
import { literal, scalarExpression } from './scalars.js';
import type { NativeTarget } from './target.js';
import { type Operand, vectorExpression } from './vectors.js';

/** How many operations apart the loads of one record may be. */
const LOOKAHEAD = 1000;
/** In characters. A C compiler holds a whole file in memory, at about a hundred times its size. */
const FILE_LENGTH = 512 * 1024;

/** Variant k is `void run<k>(void *control, void *frame, unsigned thread, void *region, unsigned chunk)`. */
export function printUnit(
  program: Program,
  variants: readonly Variant[],
  tableOffset: (table: ConstantBuffer) => number,
): { sources: string[]; frameBytes: number } {
  const { set } = program.target as NativeTarget;
  const { entries, library, frameBytes } = program.generate(variants, tableOffset, (generated, bytes) => {
    const { parameters, results } = generated.code;
    return { parameters, results, body: printBody(set, generated, bytes) };
  });
  const signatures = library.map(({ parameters, results: [result = 'void', ...others] }, k) => {
    const outputs = others.map((type, n) => `${type} *o${n}`);
    return `${result} g${k}(${[...parameters.map(({ type }, n) => `${type} l${n}`), ...outputs].join(', ')})`;
  });
  const files = intoFiles([
    ...library.map(({ body }, k) => `${signatures[k]} {\n${body}\n}`),
    ...entries.map(
      ({ body }, k) => `void run${k}(void *control, void *frame, unsigned thread, void *region, unsigned chunk) {
 i64 l0 = (i64)control, l1 = (i64)frame, l3 = (i64)region; i32 l2 = thread, l4 = chunk;
${body}
}`,
    ),
  ]);
  const linkage = files.length > 1 ? '__attribute__((visibility("hidden")))' : 'static';
  const declarations = signatures.map((signature) => `${linkage} __attribute__((noinline)) ${signature};`);
  const sources = files.map((definitions) => {
    const code = [...declarations, ...definitions].join('\n\n');
    return `${preludeFor(code)}\n\n${code}\n`;
  });
  return { sources, frameBytes };
}

function intoFiles(definitions: readonly string[]): string[][] {
  const files: string[][] = [];
  let room = 0;
  for (const definition of definitions) {
    if (definition.length > room) {
      files.push([]);
      room = FILE_LENGTH;
    }
    files.at(-1)!.push(definition);
    room -= definition.length;
  }
  return files;
}

function printBody(set: InstructionSet, { code }: GeneratedFunction, frameBytes: number): string {
  const needed = countUses(code);
  const locals = new Map<Local, number>(code.parameters.map((parameter, k) => [parameter, k]));
  const labels = new Map<Scope, number>();
  const [declarations, lines]: [string[], string[]] = [[], []];

  function nameOf(local: Local): string {
    if (!locals.has(local)) {
      declarations.push(` ${local.type} l${locals.size} = {0};`);
      locals.set(local, locals.size);
    }
    return `l${locals.get(local)}`;
  }

  function labelOf(scope: Scope): string {
    if (!labels.has(scope)) labels.set(scope, labels.size);
    return `L${labels.get(scope)}`;
  }

  function valueOf(node: Node, type: string | undefined = node.type): string {
    const constant = constantOf(node);
    if (constant !== undefined) return `(${literal(node.type!, constant)})`;
    return type === node.type ? `v${node.id}` : `((${type})v${node.id})`;
  }

  function printList(scope: Scope): void {
    const say = (line: string): void => void lines.push(' '.repeat(Math.min(scope.depth + 1, 16)) + line);
    const nested = (inner: Scope, repeats: boolean = false): void => {
      if (repeats) say(`${labelOf(inner)}:;`);
      printList(inner);
      if (!repeats && labels.has(inner)) say(`${labelOf(inner)}:;`);
    };
    const nodes = scope.nodes.filter(
      (node) => node.kind === 'effect' || (needed[node.id] && constantOf(node) === undefined),
    );
    const loaded = new Set<Node>();
    for (const [position, node] of nodes.entries()) {
      if (loaded.has(node)) continue;
      const operand: Operand = (position, type) => valueOf(node.args[position]!, type);
      const [first, second] = node.scopes;
      if (isBranch(node)) say(`${node.args.length > 0 ? `if (${operand(0)}) ` : ''}goto ${labelOf(first!)};`);
      else if (first) {
        const test =
          node.op.name === 'if' &&
          (first.cold || first.unlikely ? `__builtin_expect(${operand(0)} != 0, 0)` : operand(0));
        say(test ? `if (${test}) {` : '{');
        nested(first, node.op.name === 'loop');
        if (second) say('} else {');
        if (second) nested(second);
        say('}');
      } else if (isStridedLoad(node)) {
        const loads = loadsBeside(node, nodes.slice(position + 1, position + LOOKAHEAD)).filter(
          (load) => !loaded.has(load),
        );
        for (const load of loads) loaded.add(load);
        printRecordLoads(set, loads, operand).forEach(say);
      } else if (!node.type) say(`${expressionOf(node, operand)};`);
      else say(`${node.type} v${node.id} = ${expressionOf(node, operand)};${pinning(set, node, needed[node.id]!)}`);
    }
  }

  function expressionOf(node: Node, operand: Operand): string {
    const { op, args, locals: own, immediates } = node;
    const operands = (): string[] => args.map((_, position) => operand(position));
    switch (op.name) {
      case 'local.get':
        return nameOf(own[0]!);
      case 'local.set':
        return `${nameOf(own[0]!)} = ${operand(0, own[0]!.type)}`;
      case 'i64.scratch':
        declarations.push(
          ` char room[${frameBytes + 2 * FRAME_MARGIN}] __attribute__((aligned(64))), *scratch = room + ${FRAME_MARGIN};`,
        );
        return '(i64)scratch';
      case 'select':
        return `${operand(2)} ? ${operand(0)} : ${operand(1)}`;
      case 'return': {
        const [result = '', ...others] = operands();
        return `${others.map((value, n) => `*o${n} = ${value}; `).join('')}return ${result}`;
      }
      case 'call': {
        const [result, ...others] = own.map(nameOf);
        return `${result ? `${result} = ` : ''}g${immediates[0]}(${[...operands(), ...others.map((name) => `&${name}`)].join(', ')})`;
      }
    }
    if (op.member === 'spill') return operand(0, node.type);
    if (touchesMemory(node)) return memoryExpression(set, node, operand);
    if (op.family === 'vec' || isVector(op.family)) return vectorExpression(set, node, operand);
    return scalarExpression(set, op, operands());
  }

  printList(code.root);
  return [...declarations, ...lines].join('\n');
}
