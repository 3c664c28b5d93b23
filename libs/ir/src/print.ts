// The IR as text, for people.
import type { Access, Body, Buffer, Instruction, Kernel, Value } from './types.js';
import { functionsOf, resultsOf } from './walk.js';

/** Numbers objects in the order they are first named, so that generated text is the same on every run. */
export function namer(prefix: string): (object: object) => string {
  const names = new Map<object, string>();
  return (object) => {
    let name = names.get(object);
    if (name === undefined) names.set(object, (name = `${prefix}${names.size}`));
    return name;
  };
}

/** A kernel's IR as text, for people to read. */
export function print(kernel: Kernel): string {
  const [temp, variable, label, local] = [namer('%'), namer('$'), namer('L'), namer('')];
  const value = (v: Value): string =>
    v.kind === 'temp' ? temp(v) : v.type === 'bool' ? String(!!v.value) : Object.is(v.value, -0) ? '-0' : `${v.value}`;
  const list = (values: readonly Value[]): string => values.map(value).join(', ');
  const typed = (values: readonly Value[]): string => values.map((v) => `${value(v)}: ${v.type}`).join(', ');
  const buffer = (b: Buffer): string => b.space + (b.space === 'global' ? b.binding : local(b));
  const access = (a: Access): string =>
    `${buffer(a.buffer)}.${a.element}[${list(a.indices)}] offset ${value(a.offset)} strides [${list(a.strides)}]` +
    (a.checked ? ` within [${list(a.lengths)}]` : '');
  const nested = (body: Body, indent: string): string => `{\n${lines(body, `${indent}  `)}${indent}}`;

  function text(instruction: Instruction, indent: string): string {
    switch (instruction.kind) {
      case 'op':
        return `${instruction.op} ${list(instruction.args)}`;
      case 'parameter':
        return `parameter ${JSON.stringify(kernel.parameters[instruction.index]?.name)}`;
      case 'builtin':
        return `${instruction.name}[${instruction.dimension}]`;
      case 'get':
        return variable(instruction.variable);
      case 'set':
        return `${variable(instruction.variable)} = ${value(instruction.value)}`;
      case 'load':
        return `load ${access(instruction.access)}`;
      case 'store':
        return `store ${value(instruction.value)} to ${access(instruction.access)}`;
      case 'atomic':
        return `atomic ${instruction.op} (${list(instruction.args)}) on ${access(instruction.access)}`;
      case 'barrier':
      case 'fence':
        return `${instruction.kind} ${instruction.memory}`;
      case 'call':
        return `call ${instruction.callee.id}(${list(instruction.args)})`;
      case 'report':
        return `${instruction.severity} ${JSON.stringify(instruction.format)} (${list(instruction.args)})`;
      case 'if': {
        const head = `if ${value(instruction.condition)} ${nested(instruction.then, indent)}`;
        return instruction.else.length > 0 ? `${head} else ${nested(instruction.else, indent)}` : head;
      }
      case 'loop':
      case 'block':
        return `${instruction.kind} ${label(instruction.label)} ${nested(instruction.body, indent)}`;
      case 'break':
        return `break ${label(instruction.label)}`;
    }
  }

  function lines(body: Body, indent: string): string {
    return body
      .map((instruction) => {
        const results = resultsOf(instruction);
        return `${indent}${results.length > 0 ? `${typed(results)} = ` : ''}${text(instruction, indent)}\n`;
      })
      .join('');
  }

  const shape = kernel.tile ? `tile [${kernel.tile.join(', ')}]` : `rank ${kernel.rank}`;
  const main = `kernel ${shape} ${nested(kernel.body, '')}\n`;
  const functions = functionsOf(kernel.body).map(
    (f) => `function ${f.id}(${typed(f.parameters)}) {\n${lines(f.body, '  ')}  return ${list(f.results)}\n}\n`,
  );
  return [main, ...functions].join('\n');
}
