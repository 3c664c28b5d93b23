// Rewrites the accuracy tables in docs/math.md. It samples every function now, and takes the exhaustive figures
// from the reports in docs/math-sweeps, which `tessamp-conformance math --exhaustive --json` wrote.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type Format, type Measurable, oracles, sampleInputs } from '@tessamp/ulp';
import { format as prettify } from 'prettier';
import { LIBRARIES, type Subject } from '../src/math/libraries.js';
import { measureSubject, remembering } from '../src/math/measure.js';
import { type MathReport, misrounded, type Result, ulpText } from '../src/math/results.js';
import { environment } from '../src/suite/run.js';

const SAMPLES = 3000;
const SEED = 1;
const PAGE = new URL('../../../docs/math.md', import.meta.url);
const SWEEPS = new URL('../../../docs/math-sweeps/', import.meta.url);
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
const swept = readdirSync(SWEEPS).flatMap(
  (file) => (JSON.parse(readFileSync(new URL(file, SWEEPS), 'utf8')) as MathReport).results,
);

/** The results that together cover every input of a function, or none. */
function sweepOf({ source, name, format }: Subject): Result[] {
  const parts = swept.filter((one) => one.source === source && one.name === name && one.format === format);
  const methods = new Set(parts.map(({ method }) => method));
  const isWhole = parts.every((_, k) =>
    methods.has(parts.length > 1 ? `shard ${k + 1}/${parts.length}` : 'exhaustive'),
  );
  return isWhole && parts.every(({ range }) => !range) ? parts : [];
}

function cell(results: readonly Result[]): string {
  const largest = Math.max(...results.map(({ figures }) => figures!.maxUlp));
  return ulpText(largest) + (results.some(({ figures }) => figures!.wrongSpecialCount > 0) ? ' †' : '');
}

async function row(name: string): Promise<string[]> {
  const oracle = remembering(oracles[name as keyof typeof oracles]);
  const texts = [`\`${name}\``];
  for (const [, source, format] of COLUMNS) {
    const subject = subjects.find((one) => one.source === source && one.name === name && one.format === format);
    if (!subject) texts.push('');
    else if (sweepOf(subject).length > 0) texts.push(`**${cell(sweepOf(subject))}**`);
    else {
      const inputs = sampleInputs(oracle, { format, range: subject.range, samples: SAMPLES, seed: SEED });
      texts.push(cell([(await measureSubject({ ...subject, oracle }, inputs, 'sampled')).result]));
    }
  }
  return texts;
}

function table(rows: readonly (readonly string[])[]): string {
  const [head = [], ...body] = rows;
  return [head, head.map((_, k) => (k ? '--:' : '---')), ...body].map((texts) => `| ${texts.join(' | ')} |`).join('\n');
}

const rows = [['Function', ...COLUMNS.map(([heading]) => heading)]];
for (const name of APPROXIMATED.split(/\s+/)) rows.push(await row(name));
const sweepRows = LIBRARIES.precise()
  .map(sweepOf)
  .filter((parts) => parts.length > 0)
  .map((parts) => {
    const total = (of: (part: Result) => number): string =>
      parts.reduce((sum, part) => sum + of(part), 0).toLocaleString('en');
    const counts = [total((part) => part.figures!.count), total((part) => misrounded(part.figures!))];
    return [`\`${parts[0]!.name}f\``, ...counts, total((part) => part.oracleCalls!)];
  });

const generated = `The largest error found, in ULP. **Bold** figures are exhaustive: all 2^32 inputs.
The others are sampled: the special values and ${SAMPLES.toLocaleString('en')} inputs with seed ${SEED}, on ${environment()}.
A † marks a function that also got a special value wrong, by C's rules. The fast sine, cosine and tangent are
measured from -8,192 to 8,192.

${table(rows)}

${table([['Sweep', 'Inputs', 'Misrounded', 'Sent to the oracle'], ...sweepRows])}`;

const page = readFileSync(PAGE, 'utf8').replace(/(<!-- generated -->)[^]*(<!-- end -->)/, `$1\n\n${generated}\n\n$2`);
writeFileSync(PAGE, await prettify(page, { parser: 'markdown' }));
