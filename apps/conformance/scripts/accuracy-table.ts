// Rewrites the accuracy table in docs/math.md, by sampling every function now.
import { createRequire } from 'node:module';
import { type Format, type Measurable, oracles, sampleInputs } from '@tessamp/ulp';
import { LIBRARIES, type Subject } from '../src/math/libraries.js';
import { measureSubject, remembering } from '../src/math/measure.js';
import { type Result, ulpText } from '../src/math/results.js';
import { environment } from '../src/suite/run.js';
import { table, writeSection } from './math-page.js';

const SAMPLES = 3000;
const SEED = 1;
const STDLIB = '@stdlib/math-base-special-';
const STDLIB_NAMES: Readonly<Record<string, string>> = { log: 'ln', tgamma: 'gamma', lgamma: 'gammaln' };
const APPROXIMATED = `acos acosh asin asinh atan atan2 atanh cbrt cos cosh cospi erf erfc erfcinv erfinv exp exp10 exp2 expm1
  hypot lgamma log log10 log1p log2 phi pow probit rcbrt rsqrt sin sinh sinpi tan tanh tanpi tgamma`;
const COLUMNS: readonly (readonly [heading: string, source: string, format: Format])[] = [
  ['precise f64', 'precise', 'f64'],
  ['`Math`', 'Math', 'f64'],
  ['stdlib', 'stdlib', 'f64'],
  ['precise f32', 'precise', 'f32'],
  ['fast f32', 'fast', 'f32'],
];

const require = createRequire(import.meta.url);
const { devDependencies } = require('../package.json') as { devDependencies: Record<string, string> };

function stdlib(): Subject[] {
  return Object.values(oracles).flatMap((oracle) => {
    const { name } = oracle;
    const module = STDLIB + (STDLIB_NAMES[name] ?? name);
    return module in devDependencies
      ? [{ source: 'stdlib', name, format: 'f64', oracle, f: require(module) as Measurable }]
      : [];
  });
}

const subjects = [...LIBRARIES.precise(), ...LIBRARIES.fast(), ...LIBRARIES.Math(), ...stdlib()];

function cell({ figures }: Result): string {
  return ulpText(figures!.maxUlp) + (figures!.wrongSpecialCount > 0 ? ' †' : '');
}

async function row(name: string): Promise<string[]> {
  const oracle = remembering(oracles[name as keyof typeof oracles]);
  const texts = [`\`${name}\``];
  for (const [, source, format] of COLUMNS) {
    const subject = subjects.find((one) => one.source === source && one.name === name && one.format === format);
    if (!subject) texts.push('');
    else {
      const inputs = sampleInputs(oracle, { format, range: subject.range, samples: SAMPLES, seed: SEED });
      texts.push(cell((await measureSubject({ ...subject, oracle }, inputs, 'sampled')).result));
    }
  }
  return texts;
}

const rows = [['Function', ...COLUMNS.map(([heading]) => heading)]];
for (const name of APPROXIMATED.split(/\s+/)) rows.push(await row(name));

await writeSection(
  'accuracy',
  `The largest error found, in ULP, on the special values and ${SAMPLES.toLocaleString('en')} inputs with seed ${SEED}, on ${environment()}.
A † marks a function that also got a special value wrong, by C's rules. The fast sine, cosine and tangent are
measured from -8,192 to 8,192.

${table(rows)}`,
);
