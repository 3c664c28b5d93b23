// Prints the binary32 arguments at which a function's binary64 result is a tie between two binary32 numbers:
//   tsx --conditions=@tessamp/source scripts/find-ties.ts erfc
// A binary64 result that is within 1 ULP and no tie lies on the same side of every tie as the true one. So these are
// the only arguments at which the binary32 function could round wrongly, and test/ties.json holds them for each name.
import { f32FromBits, f64LowBits } from '@tessamp/lang';
import { preciseMath } from '../src/index.js';

/** Any other function is odd, even, or undefined below zero. */
const BOTH_SIGNS = ['acos', 'erfc', 'expm1', 'lgamma', 'log1p', 'phi', 'tgamma'];
/** These take the exponent out exactly, so [1, 8) stands for every argument. */
const ROOTS = ['cbrt', 'rcbrt', 'rsqrt'];
const BINADE = 2 ** 23;

const name = process.argv[2] ?? '';
if (!(name in preciseMath)) throw new Error(`Expected the name of a binary64 function, got "${name}".`);
const f = name === 'lgamma' ? (x: number): number => preciseMath.lgamma(x).value : preciseMath[name as 'erf'];

function isTie(y: number): boolean {
  if ((f64LowBits(y) & 0xfffffff) !== 0) return false;
  const other = 2 * y - Math.fround(y);
  return other !== y && Number.isFinite(other) && Math.fround(other) === other;
}

/** Whether the results over a binade are out of range or need no rounding, going by 65 of them, ends included. */
function isTrivial(binade: number): boolean {
  const results = Array.from({ length: 65 }, (_, k) => f(f32FromBits((binade << 23) | ((k * (BINADE - 1)) / 64))));
  return results.every((y) => Math.fround(y) === y || !(Math.abs(y) > 2 ** -151 && Math.abs(y) < 2 ** 129));
}

function tiesIn(binade: number): number[] {
  const ties: number[] = [];
  for (let fraction = 0; fraction < BINADE; fraction++) {
    const x = f32FromBits((binade << 23) | fraction);
    if (isTie(f(x))) ties.push(x);
  }
  return ties;
}

const all = Array.from({ length: BOTH_SIGNS.includes(name) ? 512 : 256 }, (_, binade) => binade);
const binades = ROOTS.includes(name) ? [127, 128, 129] : all.filter((binade) => !isTrivial(binade));
console.log(JSON.stringify({ [name]: binades.flatMap(tiesIn) }));
