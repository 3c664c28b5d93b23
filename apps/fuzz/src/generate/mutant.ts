// A valid kernel with a few pieces of its syntax tree swapped for others, so that it is deep and nearly right.
import { type AnyNode, parseExpressionAt } from 'acorn';
import { full } from 'acorn-walk';
import type { Dice } from '../dice.js';
import { type Program, writeProgram } from './program.js';
import { ODD_EXPRESSIONS, ODD_STATEMENTS } from './script.js';

const NUMBERS = '0 -0 -1 0.5 NaN Infinity 2**31 2**32 1e9 -1e30 65536'.split(' ');
const MEMBERS = 'extent rank size origin elementType local tile tileExtent barrier length value'.split(' ');
const METHODS = `get set ref section project viewAs reinterpretAs asReadonly add mul div mod equals contains tile pad
  tileStatic wait fill load`.split(/\s+/);
const CALLS = METHODS.flatMap((name) => ['', '#', '#, #'].map((args) => `#.${name}(${args})`));
const MATH = Object.getOwnPropertyNames(Math).map((name) => `Math.${name}(#, #)`);
const ENDLESS = ['for (;;);', 'for (;;) #;', 'while (#) #;', 'if (#) for (;;) {}', '(() => { for (;;); })();'];
const OPERATORS = '+ - * / % ** << >>> & == < && || ?? ,'.split(' ').map((operator) => `(# ${operator} #)`);

function mutate(dice: Dice, source: string): string {
  const start = source.indexOf('(at) => {');
  const nodes: AnyNode[] = [];
  try {
    full(parseExpressionAt(source, start, { ecmaVersion: 'latest' }), (node) => nodes.push(node));
  } catch {
    // An earlier mutation made something that only the engine accepts, such as `f() = 1`. That is worth trying as it is.
    return source;
  }
  const statements = nodes.filter(({ type }) => /^(?!Block).*(Statement|Declaration)$/.test(type));
  const expressions = nodes.filter((node) => node.start > start + 9 && /Expression|Identifier|Literal/.test(node.type));
  const text = (node: AnyNode): string => source.slice(node.start, node.end);
  const isStatement = dice.chance(0.25);
  const victim = dice.pick(isStatement ? statements : expressions);
  const before = expressions.filter(({ end }) => end <= victim.end).slice(-30);
  const some = (): string => `(${text(dice.pick(before.length > 0 ? before : expressions))})`;
  const own = (): string => (isStatement || dice.chance(0.5) ? some() : `(${text(victim)})`);
  const fill = (forms: readonly string[]): string => dice.pick(forms).replaceAll('#', own);
  const replacement = isStatement
    ? dice.choose({
        removed: [2, () => ';'],
        moved: [2, () => text(dice.pick(statements))],
        guarded: [2, () => `if (${some()}) { ${text(victim)} }`],
        repeated: [1, () => `for (let again = 0; again < 2; again++) { ${text(victim)} }`],
        odd: [2, () => fill([...ODD_STATEMENTS, ...ENDLESS, 'break;', 'continue;', 'return;'])],
      })
    : dice.choose({
        number: [2, () => `(${dice.pick(NUMBERS)})`],
        moved: [3, some],
        either: [2, () => `(${some()} ? ${own()} : ${own()})`],
        operator: [3, () => fill(OPERATORS)],
        math: [1, () => fill(MATH)],
        member: [1, () => `${own()}.${dice.pick(MEMBERS)}`],
        method: [2, () => fill(CALLS)],
        odd: [3, () => `(${fill(ODD_EXPRESSIONS)})`],
        endless: [0.3, () => '(() => { for (;;); })()'],
      });
  return source.slice(0, victim.start) + replacement + source.slice(victim.end);
}

export function isJavaScript(source: string): boolean {
  try {
    new Function(`'use strict'; return ${source}`);
    return true;
  } catch {
    return false;
  }
}

export function writeMutant(dice: Dice): Program {
  const program = dice.part('program', () => writeProgram(dice, dice.pick(['single', 'loose'])));
  let { source } = program;
  dice.list('mutation', 1, 2, () => {
    const mutated = mutate(dice, source);
    if (isJavaScript(mutated)) source = mutated;
  });
  return { ...program, source, isJavaScript: false };
}
