// Lists every binary32 argument whose binary64 result is a tie between two binary32 numbers, for test/ties.json.
// A binary64 result that is within 1 ULP and no tie lies on the same side of every tie as the true one, so these
// are the only arguments at which a function without a rounding test could round wrongly. It takes about 20 minutes:
//   tsx --conditions=@tessamp/source scripts/find-ties.ts > test/ties.json
import { f32FromBits, f64LowBits } from '@tessamp/lang';
import { preciseMath } from '../src/index.js';

const ONE_SIGN =
  'acosh asin asinh atanh cbrt cosh cospi erf erfcinv erfinv log10 probit rcbrt rsqrt sinh sinpi tanh tanpi';
const BOTH_SIGNS = 'acos erfc expm1 log1p phi tgamma lgamma';
const BINADE = 2 ** 23;

const isTie = (y: number): boolean => {
  if ((f64LowBits(y) & 0xfffffff) !== 0) return false;
  const other = 2 * y - Math.fround(y);
  return other !== y && Number.isFinite(other) && Math.fround(other) === other;
};

/** Whether the results over a binade are all out of range or need no rounding, as 65 of them show, ends included. */
function isTrivial(f: (x: number) => number, binade: number): boolean {
  return Array.from({ length: 65 }, (_, k) =>
    f(f32FromBits(binade * BINADE + Math.floor((k * (BINADE - 1)) / 64))),
  ).every((y) => Math.fround(y) === y || !(Math.abs(y) > 2 ** -151 && Math.abs(y) < 2 ** 129));
}

function findTies(name: string, binades: number): number[] {
  const f = name === 'lgamma' ? (x: number): number => preciseMath.lgamma(x).value : preciseMath[name as 'erf'];
  const ties: number[] = [];
  for (let binade = 0; binade < binades; binade++) {
    if (isTrivial(f, binade)) continue;
    for (let fraction = 0; fraction < BINADE; fraction++) {
      const x = f32FromBits((binade << 23) | fraction);
      if (isTie(f(x))) ties.push(x);
    }
  }
  console.error(`${name}: ${ties.join(' ')}`);
  return ties;
}

const found = [
  ...ONE_SIGN.split(' ').map((name) => [name, findTies(name, 256)]),
  ...BOTH_SIGNS.split(' ').map((name) => [name, findTies(name, 512)]),
];
console.log(JSON.stringify(Object.fromEntries(found)));
