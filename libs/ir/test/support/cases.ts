// Reads the cases in test/passes. CONTRIBUTING.md describes their directives.
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from '@tessamp/ir';
import fc from 'fast-check';
import { awkwardDouble } from './doubles.js';
import { LENGTH, type Setup } from './run.js';

const folder = new URL('../passes/', import.meta.url);

const ELEMENTS = {
  i32: fc.oneof({ weight: 4, arbitrary: fc.integer({ min: -4, max: 12 }) }, fc.integer()),
  f32: fc.oneof(fc.constantFrom(0, -0, NaN, Infinity, 1), fc.float()),
  f64: awkwardDouble,
};

function readCase(pass: string, text: string) {
  const all = (name: string) => [...text.matchAll(new RegExp(`^// ${name}: (.*)`, 'gm'))].map(([, rest]) => rest!);
  const numbers = (name: string, otherwise: number[]) => all(name)[0]?.split(' ').map(Number) ?? otherwise;
  const element = (all('data')[0] ?? 'i32') as Setup['element'];
  const contents = fc.array(fc.noBias(ELEMENTS[element]), { minLength: LENGTH, maxLength: LENGTH });
  const setups = fc.sample(fc.tuple(contents, contents), 3).map((buffers): Setup => {
    return { domain: numbers('domain', [64]), parameters: numbers('parameters', []), buffers, element };
  });
  const [has, lacks] = ['has', 'lacks'].map((name) => all(name).map((source) => new RegExp(source)));
  return {
    pass,
    title: all('test')[0]!,
    kernel: parse(text),
    setups,
    has: has!,
    lacks: lacks!,
    fails: all('fails')[0],
  };
}

export const CASES = readdirSync(folder).flatMap((file) =>
  readFileSync(new URL(file, folder), 'utf8')
    .split(/^(?=\/\/ test: )/m)
    .map((text) => readCase(file.replace(/\.ir$/, ''), text)),
);
