// Statements on whole numbers. A loop whose end depends on wide arithmetic also counts its turns, so that a wrong
// result cannot make it endless.
import { ELEMENT_ARRAYS } from '@tessamp/lang/internal';
import {
  call,
  condition,
  divisor,
  element,
  index,
  literal,
  quotient,
  type Scope,
  spelled,
  type Variable,
  whole,
} from './expressions.js';
import { INTEGER_ELEMENTS, LEAST_LENGTH, LIMITS } from './setting.js';

export interface Place extends Scope {
  /** How much deeper statements may nest. */
  readonly depth: number;
  /** Statements that leave from here. */
  readonly jumps: readonly string[];
  /** Writes a store or an atomic operation, where there may be one. */
  readonly effect: ((place: Place) => string) | undefined;
  /** Declares a function outside the kernel, and gives its name there. */
  readonly hoist: (name: string, text: string) => string;
}

export function declare(scope: Scope, prefix: string, traits: Omit<Variable, 'name'> = { mutable: true }): string {
  return add(scope, { name: scope.dice.name(prefix), ...traits });
}

function add({ variables, unread }: Scope, variable: Variable): string {
  variables.push(variable);
  unread.add(variable);
  return variable.name;
}

function inner(place: Place, changes: Partial<Place> = {}): Place {
  const { variables, helpers, arrays, depth } = place;
  return {
    ...place,
    variables: [...variables],
    helpers: [...helpers],
    arrays: [...arrays],
    depth: depth - 1,
    ...changes,
  };
}

export function statement(place: Place): string {
  const { dice, depth, isClosed, effect } = place;
  const nests = depth > 0 ? 1 : 0;
  return dice.choose({
    declare: [5, () => ((value) => `let ${declare(place, 'v')} = ${value};`)(whole(place))],
    quotient: [
      1,
      () => ((value) => `let ${declare(place, 'q', { isQuotient: true, mutable: true })} = ${value};`)(quotient(place)),
    ],
    loop: [4 * nests, () => accumulating(place, loop)],
    branch: [1.5 * nests, () => accumulating(place, branch)],
    idiom: [!isClosed && 2 * nests, () => idiom(place)],
    helper: [!isClosed && 1.2 * nests, () => helper(place)],
    tuple: [1, () => tuple(place)],
    array: [0.8, () => localArray(place)],
    effect: [!!effect && 1.2, () => effect!(place)],
  });
}

/** Declares a variable for a loop or a branch to change, and has its value after that seen. */
function accumulating(place: Place, write: (place: Place, target: Variable) => string): string {
  const { dice } = place;
  const start = dice.choose({
    zero: [2, () => '0'],
    literal: [1, () => literal(place)],
    whole: [2, () => whole(place, 1)],
  });
  const name = declare(place, 's');
  const target = place.variables.at(-1)!;
  const text = `let ${name} = ${start};\n${write(place, target)}`;
  place.unread.add(target);
  return text;
}

function assignment(place: Place, { name, isQuotient }: Variable): string {
  const { dice } = place;
  if (isQuotient) return `${name} = ${quotient(place)};`;
  const value = (): string => whole(place, 1);
  const others = place.variables.filter((variable) => variable.mutable && !variable.isQuotient);
  return dice.choose({
    sum: [7, () => `${name} ${dice.pick(['+=', '+=', '-='])} ${value()};`],
    plain: [2, () => `${name} = ${whole(place)};`],
    step: [1, () => `${name}${dice.pick(['++', '--'])};`],
    product: [1, () => `${name} *= ${whole(place, 0)};`],
    horner: [1, () => `${name} = ${name} * ${literal(place)} + ${value()};`],
    modular: [1.5, () => `${name} = (${name} * ${value()} + ${literal(place)}) % ${divisor(place, 0)};`],
    hash: [
      1,
      () => `${name} = (${name} * ${dice.pick([31, 33, 65599, 1664525])} + ${value()}) ${dice.pick(['| 0', '>>> 0'])};`,
    ],
    extreme: [1, () => `${name} = Math.${dice.pick(['min', 'max'])}(${name}, ${value()});`],
    compound: [1.5, () => `${name} ${dice.pick(['%=', '^=', '|=', '&=', '<<=', '>>=', '>>>='])} ${value()};`],
    recurrence: [
      1,
      () => ((other) => `[${name}, ${other}] = [${other}, ${name} + ${other}];`)(dice.among(others).name),
    ],
  });
}

/** A block that changes `target`, and perhaps does more. */
function block(outer: Place, target: Variable, changes: Partial<Place> = {}): string {
  const place = inner(outer, changes);
  const { dice, jumps } = place;
  const more = dice.list('extra', 0, dice.chance(0.5) ? 1 : 0, () =>
    dice.choose({
      assign: [3, () => assignment(place, dice.among(place.variables.filter(({ mutable }) => mutable)))],
      jump: [jumps.length && 3, () => `if (${condition(place, 0)}) ${dice.pick(jumps)}`],
      branch: [place.depth > 0 && 2, () => branch(place, target)],
      statement: [3, () => statement(place)],
    }),
  );
  return `{ ${more.join('')} ${assignment(place, target)} }`;
}

function branch(place: Place, target: Variable): string {
  const { dice } = place;
  const arm = (): string => block(place, target);
  return dice.choose({
    if: [3, () => `if (${condition(place)}) ${arm()}`],
    else: [3, () => `if (${condition(place)}) ${arm()} else ${arm()}`],
    switch: [1, () => `switch (${whole(place, 1)}) { case ${literal(place)}: ${arm()} break; case 0: ${arm()} }`],
  });
}

function loop(outer: Place, target: Variable): string {
  const { dice, isClosed, setting } = outer;
  const [k, turns] = [dice.name('k'), dice.name('turns')];
  const count = (): string =>
    dice.pick(['3', '5', '(# & 3)', '# % 5', 'Math.min(#, 4)']).replace('#', () => whole(outer, 0));
  const counted = (head: string): string => `for (let ${turns} = 0, ${head}) if (++${turns} > 6) break; else`;
  const crossing = (): string => {
    const [limit, sign] = [dice.pick(LIMITS), dice.pick([1, 1, -1])];
    const [from, to] = [spelled(sign * (limit - 3)), spelled(sign * (limit + dice.pick([2, 0, -1])))];
    return counted(
      `${k} = ${from}; ${k} ${sign > 0 ? '<' : '>'}${dice.pick(['', '='])} ${to}; ${k}${sign > 0 ? '++' : '--'}`,
    );
  };
  const stride = (): string => dice.pick([`+= #`, '-= #', '*= #', `= ${k} * 2 + #`]).replace('#', whole(outer, 0));
  const seen: Variable[] = [{ name: k }];
  const head = dice.choose({
    up: [4, () => `for (let ${k} = 0, ${turns} = ${count()}; ${k} < ${turns}; ${k}++)`],
    down: [1, () => `for (let ${k} = ${count()}; ${k} > 0 && ${k} < 9; ${k}--)`],
    sweep: [
      !isClosed && 3,
      () => (
        seen.push({ name: element(outer, k) }),
        `for (let ${k} = 0; ${k} < ${dice.pick(['4', '(i & 7)', LEAST_LENGTH])}; ${k}++)`
      ),
    ],
    crossing: [setting.scales[0] === 'wide' && 1.5, crossing],
    strided: [
      1.5,
      () =>
        counted(
          `${k} = ${whole(outer, 0)}; ${k} ${dice.pick(['<', '>=', '!=='])} ${whole(outer, 0)}; ${k} ${stride()}`,
        ),
    ],
    each: [0.7, () => `for (const ${k} of [${whole(outer, 0)}, ${whole(outer, 0)}, ${literal(outer)}])`],
  });
  for (const variable of seen) outer.unread.add(variable);
  const jumps = ['break;', 'continue;', ...outer.jumps];
  return `${head} ${block(outer, target, { variables: [...outer.variables, ...seen], jumps })}`;
}

/**
 * Algorithms that chance does not write. `X` and `Y` stay whole and `Q` may not; `T` counts turns and `K` is private.
 * Each `#` is a whole number, `@` an element at `K`, and `%%` a divisor.
 */
const IDIOMS: Readonly<Record<string, string>> = {
  least:
    'let X = Infinity, Y = -1; for (let K = 0; K < (i & 7); K++) { const T = @ + #; if (T < X) { X = T; Y = K; } }',
  greatest: 'let X = -Infinity; for (let K = 0; K < (i & 7); K++) X = Math.max(X, @ * #);',
  squares: 'let X = 0; for (let K = 0; K < 8; K++) { const T = @ - #; X += T * T; } const Q = Math.sqrt(X);',
  collatz: 'let X = #, Y = 0; for (; X !== 1 && Y < 12; Y++) X = X % 2 ? 3 * X + 1 : X / 2;',
  factors: 'let X = #, Y = 0; for (const K = %%; X % K === 0 && Y < 8; Y++) X /= K;',
  halving: 'let Q = #, Y = 0; for (; Q > 1 && Y < 34; Y++) Q /= 2;',
  digits: 'let X = 0; for (let K = Math.abs(#), T = 0; K > 0 && T < 17; K = Math.floor(K / 10), T++) X += K % 10;',
  divisor: 'let X = #; for (let K = #, T = 0; K !== 0 && T < 12; T++) [X, K] = [K, X % K];',
  power:
    'let X = 1, Y = #; const T = %%; for (let K = # & 31; K > 0; K >>= 1) { if (K & 1) X = (X * Y) % T; Y = (Y * Y) % T; }',
  search: `let X = 0, Y = # - 1;
    for (let T = 0; X <= Y && T < 8; T++) { const K = (X + Y) >>> 1; if (K * K < #) X = K + 1; else Y = K - 1; }`,
  triangle: 'const K = #, Q = (K * (K + 1)) / 2;',
};

function idiom(place: Place): string {
  const { dice } = place;
  const template = IDIOMS[dice.pick(Object.keys(IDIOMS))]!;
  const names = Object.fromEntries([...'XYQTK'].map((letter) => [letter, dice.name(letter.toLowerCase())]));
  const text = template.replace(/\b[XYQTK]\b|#|@|%%/g, (mark) => {
    if (mark === '#') return whole(place, dice.below(2));
    return mark === '@' ? element(place, names['K']) : mark === '%%' ? divisor(place, 0) : names[mark]!;
  });
  for (const letter of new Set(template.match(/\b[XYQ]\b/g)))
    add(place, { name: names[letter]!, isQuotient: letter === 'Q' });
  return text;
}

function helper(outer: Place): string {
  const { dice } = outer;
  const [isClosed, givesQuotient] = [dice.chance(0.5), dice.chance(0.25)];
  const hidden = isClosed ? { variables: [], helpers: [], arrays: [] } : {};
  const place = inner(outer, { ...hidden, isClosed, jumps: [], effect: undefined, depth: 1 });
  // A helper changes nothing outside itself, so that a call has no side effect.
  place.variables.forEach((variable, k) => (place.variables[k] = { ...variable, mutable: false }));
  const parameters = [false, ...dice.list('parameter', 0, 1, () => dice.chance(0.3))];
  const names = parameters.map((isQuotient) => declare(place, 'p', { isQuotient, mutable: true }));
  const result = (): string => `return ${(givesQuotient ? quotient : whole)(place, 1)};`;
  const body = dice.list('step', 0, 1, () =>
    dice.choose({ exit: [1, () => `if (${condition(place, 0)}) ${result()}`], statement: [1, () => statement(place)] }),
  );
  const [own, text] = [dice.name('f'), `(${names}) => { ${body.join('')} ${result()} }`];
  const made = { name: isClosed ? outer.hoist(own, text) : own, parameters, givesQuotient };
  const first = call(outer, made, 1);
  outer.helpers.push(made);
  const kept = `const ${declare(outer, 'v', { isQuotient: givesQuotient })} = ${first};`;
  return isClosed ? kept : `const ${own} = ${text};\n${kept}`;
}

function tuple(place: Place): string {
  const { dice } = place;
  const [name, isQuotient, isObject] = [dice.name('t'), dice.chance(0.3), dice.chance(0.25)];
  const make = (): string => {
    const [first, second] = [whole(place, 1), isQuotient ? quotient(place, 0) : whole(place, 0)];
    return isObject ? `{ x: ${first}, y: ${second} }` : `[${first}, ${second}]`;
  };
  const value = dice.chance(0.4) ? `${condition(place, 0)} ? ${make()} : ${make()}` : make();
  const isUnpacked = dice.chance(0.4);
  const fields = isUnpacked
    ? [`${name}x`, `${name}y`]
    : isObject
      ? [`${name}.x`, `${name}.y`]
      : [`${name}[0]`, `${name}[1]`];
  fields.forEach((field, k) => add(place, { name: field, isQuotient: isQuotient && k === 1, mutable: true }));
  const pattern = isObject ? `{ x: ${fields[0]}, y: ${fields[1]} }` : `[${fields}]`;
  return `let ${isUnpacked ? pattern : name} = ${value};`;
}

function localArray(place: Place): string {
  const { dice } = place;
  const [name, length] = [dice.name('local'), dice.pick([1, 2, 4, 5])];
  const made = `const ${name} = new ${ELEMENT_ARRAYS[dice.pick(INTEGER_ELEMENTS)].name}(${length});`;
  const at = dice.name('at');
  const first = `const ${at} = ${index(place, length, 0)}; ${name}[${at}] = ${stored(place, 1)};`;
  const updates = dice.list(
    'update',
    0,
    1,
    () => `${name}[${index(place, length, 0)}] ${dice.pick(['+=', '-=', '*=', '/='])} ${whole(place, 0)};`,
  );
  place.arrays.push({ name, length });
  add(place, { name: `${name}[${at}]` });
  return [made, first, ...updates].join('\n');
}

/** A value for a store, which converts a quotient as it does a whole number. */
export function stored(scope: Scope, depth: number): string {
  return scope.dice.chance(0.2) ? quotient(scope, depth - 1) : whole(scope, depth);
}
