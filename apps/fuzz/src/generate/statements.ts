// Statements and functions. Every loop has a counter that its body cannot change, so it ends. The variable `h` is a
// hash of values that would otherwise go unseen.
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import { condition, expression, position } from './expressions.js';
import { fields, records, rows, sweep, views, walk } from './idioms.js';
import { accumulate, privateAtomic, store, stray } from './memory.js';
import { type Callee, elementType, inner, type Scope, type Type, type Variable } from './scope.js';

export function statements(scope: Scope, least: number, most: number): string {
  return scope.dice.list('statement', least, most, () => statement(scope)).join('\n');
}

/** Writes code, and then mixes into `h` most of the variables that it declared. */
export function observed(scope: Scope, write: () => string): string {
  const known = scope.variables.length;
  const code = write();
  const seen = scope.variables.slice(known).filter(({ name }) => !name.startsWith('q'));
  return [code, ...seen.map((variable) => `h = (Math.imul(h, 31) + ${bitsOf(scope, variable)}) | 0;`)].join('\n');
}

function bitsOf({ traits }: Scope, { name, type }: Variable): string {
  if (type === 'f32' && traits.dyadic) return `i32(${name} * 4)`;
  // A whole number need not keep the sign of a zero.
  const single = type === 'any' ? `${name} + 0` : name;
  if (type === 'f32' || type === 'any') return `(${name} !== ${name} ? 1 : f32ToBits(${single}))`;
  return type === 'f64' ? `(${name} !== ${name} ? 1 : f64HighBits(${name}) ^ f64LowBits(${name}))` : name;
}

export function block(outer: Scope, changes: Partial<Scope> = {}, most: number = 3): string {
  const scope = inner(outer, changes);
  return `{\n${observed(scope, () => statements(scope, 1, most))}\n}`;
}

export function statement(scope: Scope): string {
  const { dice, depth, outputs, bins, jumps, returning } = scope;
  const mutable = scope.variables.filter((variable) => variable.mutable);
  const atomic = outputs.filter(({ element, subscripted }) => !subscripted && (element === 'i32' || element === 'u32'));
  const withFields = records([...outputs, ...scope.inputs]);
  const withRows = scope.coordinates.length > 0 ? rows(scope.inputs) : [];
  const nests = depth > 0 ? 1 : 0;
  const branch = (): string => `if (${condition(scope)}) ${block(scope)}`;
  return dice.choose({
    hash: [2, () => `h = (((h * 3) | 0) + ${expression(scope, 'i32')}) | 0;`],
    declare: [3, () => declaration(scope)],
    assign: [mutable.length && 6, () => assignment(scope, dice.among(mutable), mutable)],
    store: [outputs.length && 4, () => store(scope, dice.among(outputs))],
    accumulate: [bins.length && 3, () => accumulate(scope, dice.among(bins))],
    atomic: [atomic.length && 0.2, () => privateAtomic(scope, dice.among(atomic))],
    stray: [scope.notes.strays > 0 && outputs.length && 8, () => stray(scope)],
    jump: [jumps.length && 4, () => `if (${condition(scope)}) ${dice.pick(jumps)}`],
    return: [!!returning && 0.8, () => `if (${condition(scope)}) ${returning!(scope)}`],
    if: [2 * nests, branch],
    else: [1.5 * nests, () => `${branch()} else ${block(scope)}`],
    loop: [4 * nests, () => loop(scope, (changes) => block(scope, changes))],
    switch: [0.6 * nests, () => switchStatement(scope)],
    label: [
      0.4 * nests,
      () => ((name) => `${name}: ${block(scope, { jumps: [...jumps, `break ${name};`] })}`)(dice.name('out')),
    ],
    sweep: [views(scope).length && scope.depth >= scope.sweepDepth && 1.5, () => sweep(scope)],
    walk: [withRows.length && scope.depth >= scope.sweepDepth && 8, () => walk(scope, dice.among(withRows))],
    fields: [withFields.length && 2.5, () => fields(scope, dice.among(withFields))],
    closure: [0.8 * nests, () => closure(scope)],
    object: [1, () => object(scope)],
    array: [0.7, () => localArray(scope)],
  });
}

export function declaration(scope: Scope): string {
  const { dice } = scope;
  const name = dice.name(dice.chance(0.7) ? 'v' : 'q');
  if (dice.chance(0.15)) {
    const text = `const ${name} = ${position(scope)} % 97 | 0;`;
    scope.variables.push({ name, type: 'i32', small: true });
    return text;
  }
  const type = dice.chance(0.1) ? 'bool' : dice.pick(scope.types);
  const keyword = dice.pick(['let', 'let', 'let', 'var', 'const']);
  const text = `${keyword} ${name} = ${expression(scope, type)};`;
  scope.variables.push({ name, type, mutable: keyword !== 'const' });
  return text;
}

function assignment(scope: Scope, { name, type }: Variable, mutable: readonly Variable[]): string {
  const { dice } = scope;
  const value = (): string => expression(scope, type);
  const operators = {
    i32: ['&=', '|=', '^=', '<<=', '>>='],
    u32: ['>>>='],
    f32: [],
    f64: ['+=', '-=', '*=', '/='],
    bool: [],
    any: ['+=', '+=', '-=', '*=', '*=', '/=', '^='],
  }[type];
  const sum = { i32: '(# | 0)', u32: '(# >>> 0)', f32: 'f32(#)' }[type as string];
  const adds = !!sum && !(type === 'f32' && scope.traits.dyadic);
  const swap = (other: string): string => `[${name}, ${other}] = [${other}, ${name}];`;
  return dice.choose({
    plain: [4, () => `${name} = ${value()};`],
    sum: [adds && 4, () => `${name} = ${sum!.replace('#', `${name} + ${value()}`)};`],
    compound: [operators.length && 3, () => `${name} ${dice.pick(operators)} ${value()};`],
    logical: [0.5, () => `${name} ${dice.pick(['&&=', '||='])} ${value()};`],
    step: [(type === 'f64' || type === 'any') && 1, () => `${name}${dice.pick(['++', '--'])};`],
    swap: [0.7, () => swap(dice.among(mutable.filter((other) => other.type === type)).name)],
  });
}

/** `bounds` gives what the loop's length may depend on. */
export function loop(scope: Scope, body: (changes: Partial<Scope>) => string, bounds: Scope = scope): string {
  const { dice } = scope;
  const label = dice.name('loop');
  const isNearLimit = dice.chance(0.1);
  const k = dice.name(isNearLimit ? 'ke' : 'k');
  const limit = dice.part('limit', () =>
    dice.choose({
      constant: [3, () => String(1 + dice.below(5))],
      masked: [3, () => `(${expression(bounds, 'i32', 1)} & 3)`],
      capped: [2, () => `Math.min(${position(bounds)}, ${scope.depth > 1 ? 4 : 11})`],
    }),
  );
  const window = (middle: string): string => {
    const head = `let ${k}m = ${middle}, ${k}n = 0, ${k} = (${k}m - 1) | 0`;
    return `for (${head}; ${k} < ((${k}m + 2) | 0); ${k} = (${k} + 1) | 0) { if (${k}n > 4) break; ${k}n++; # }`;
  };
  const isCounted = (text: string): boolean => !/^for \(const/.test(text);
  const form = isNearLimit
    ? dice.pick([
        `for (let ${k} = 2147483644; ${k} < 2147483647; ${k}++) #`,
        `for (let ${k} = -2147483645; ${k} > -2147483648; ${k}--) #`,
        `for (let ${k} = 2147483646; ${k} > 0; ${k} = (${k} + 1) | 0) #`,
        ...[0, 1].map(() => window(expression(bounds, 'i32', 0))),
        `for (let ${k} = 0x10000000; ${k} !== 0; ${k} <<= 1) #`,
        `for (let ${k} = 5; ${k} >= 0; ${k} = (${k} + 0x30000000) | 0) #`,
      ])
    : dice.pick([
        `for (let ${k} = 0; ${k} < ${limit}; ${k}++) #`,
        `for (let ${k} = 0, end = ${limit}; ${k} < end; ++${k}) #`,
        `for (let ${k} = -1; ${k} <= 1; ${k}++) #`,
        `for (let ${k} = Math.max(${limit}, 0); ${k} <= 6; ${k} += 2) #`,
        `for (let ${k} = ${limit}; ${k} > 0; ${k}--) #`,
        `for (let ${k} = ${limit}; ${k}-- > 0; ) #`,
        `for (let ${k} = 1; ${k} <= ${limit} * 2; ${k} *= 2) #`,
        `for (let ${k} = ${limit} * 3; ${k} > 0; ${k} >>= 1) #`,
        `while (${k}++ < ${limit}) #`,
        `do # while (++${k} < ${limit});`,
        `for (;;) { if (++${k} > ${limit}) break; # }`,
        `for (const ${k} of [2, ${limit}]) #`,
      ]);
  const counter = { name: k, type: 'i32', small: !isNearLimit, uniform: bounds !== scope } as const;
  const own = ['break;', 'continue;', `break ${label};`, `continue ${label};`];
  const jumps = [...own, ...scope.jumps.filter((jump) => !own.includes(jump))];
  const text = `${label}: ${form}`.replace('#', body({ variables: [...scope.variables, counter], jumps }));
  if (!isCounted(form) || form.startsWith('for (let')) return text;
  scope.variables.push(counter);
  return `let ${k} = 0;\n${text}`;
}

function switchStatement(scope: Scope): string {
  const { dice } = scope;
  const subject = `${expression(scope, 'i32', 1)} ${dice.pick(['& 3', '% 3'])}`;
  const tests = ['case 0', 'case 1', 'case 2', 'default', 'case -1', 'case 3'];
  const cases = dice.list('case', 1, 4, () => {
    const [test] = tests.splice(dice.below(tests.length), 1);
    const body = dice.chance(0.8) ? block(scope, { jumps: ['break;', ...scope.jumps] }, 2) : '';
    return `${test}: ${body} ${dice.pick(['', 'break;', 'break;'])}`;
  });
  return `switch (${subject}) {\n${cases.join('\n')}\n}`;
}

/** A function's parameter list and body. `prologue` comes first in the body. */
export function functionParts(outer: Scope, name: string, prologue: string = ''): [Callee, string, string] {
  const { dice, types } = outer;
  const result = dice.pick(types);
  const parameters = dice.list('parameter', 0, 3, () => ({
    name: dice.name('p'),
    type: dice.pick(types),
    mutable: true,
  }));
  const returning = (scope: Scope): string => `return ${expression(scope, result)};`;
  const variables = [...outer.variables, ...parameters];
  const scope = inner(outer, { variables, jumps: [], returning, depth: Math.min(outer.depth - 1, 1) });
  const body = `{\n${prologue}${observed(scope, () => statements(scope, 0, 3))}\n${returning(scope)}\n}`;
  const callee = { name, parameters: parameters.map(({ type }) => type), result };
  return [callee, `(${parameters.map((parameter) => parameter.name)})`, body];
}

function closure(scope: Scope): string {
  const name = scope.dice.name('fn');
  const [callee, head, body] = functionParts(scope, name);
  const call = `h ^= ${name}(${callee.parameters.map((type) => expression(scope, type, 0))});`;
  scope.callees.push(callee);
  const text = scope.dice.pick([
    `const ${name} = ${head} => ${body};`,
    `function ${name}${head} ${body}`,
    `const ${name} = ((f) => (...all) => f(...all))(${head} => ${body});`,
    `const { ${name} } = { ${name}${head} ${body} };`,
  ]);
  return scope.dice.chance(0.6) ? `${text}\n${call}` : text;
}

/** An object or a tuple whose fields are then variables, perhaps under two names. */
function object(scope: Scope): string {
  const { dice } = scope;
  const [name, other] = [dice.name('o'), dice.name('o')];
  const isTuple = dice.chance(0.4);
  const first = dice.pick(scope.types);
  const types: Type[] = [first, isTuple ? first : dice.pick(scope.types)];
  const make = (from: Scope = scope): string => {
    const [a, b] = types.map((type) => expression(from, type, 1));
    return isTuple ? `[${a}, ${b}]` : `{ a: ${a}, b: ${b} }`;
  };
  const fieldsOf = (owner: string): Variable[] =>
    types.map((type, k) => ({ name: owner + (isTuple ? `[${k}]` : `.${'ab'[k]}`), type, mutable: true }));
  const declared = `let ${name} = ${make()};`;
  scope.variables.push(...fieldsOf(name));
  const named = (value: string): string => (scope.variables.push(...fieldsOf(other)), `const ${other} = ${value};`);
  const unpacked = (): string => {
    scope.variables.push({ name: other, type: types[1]!, mutable: true });
    return `let ${isTuple ? `[, ${other}]` : `{ b: ${other} }`} = ${name};`;
  };
  const mayAlias = (text: string): string => (scope.notes.refusals.add('aliasing'), text);
  const indexed = (): string => `${name}[${expression(scope, 'i32', 0)} & 1]`;
  const remade = (changes: Partial<Scope>): string => {
    const body = inner(scope, changes);
    return `{ ${statements(body, 0, 1)}\n${name} = ${make(body)}; }`;
  };
  const next = dice.choose({
    alone: [2, () => ''],
    alias: [2, () => named(name)],
    copy: [1, () => named(isTuple ? `[...${name}]` : `{ ...${name} }`)],
    unpacked: [1, unpacked],
    replaced: [2, () => `if (${condition(scope)}) ${name} = ${make()};`],
    carried: [scope.depth > 0 && 2, () => loop(scope, remade)],
    indexed: [isTuple && 4, () => `${indexed()} = ${expression(scope, first, 1)};\nh ^= ${indexed()};`],
    either: [0.7, () => mayAlias(named(`${condition(scope)} ? ${name} : ${make()}`))],
  });
  return `${declared}\n${next}`;
}

function localArray(scope: Scope): string {
  const { dice } = scope;
  const [name, element, least] = [dice.name('local'), elementType(scope), dice.pick([1, 2, 3, 4, 5, 9])];
  const memory = { name, element, dimensions: [{ length: `${name}.length`, least }], subscripted: true };
  scope.outputs.push(memory);
  return `const ${name} = new ${ELEMENT_ARRAYS[element].name}(${least});\n${store(scope, memory)}`;
}
