// Compiling is what these cost, so each accelerator takes the types that are hard for it.
import { openAccelerator, setDebugSink } from 'tessamp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { describeOnDevice } from '../../backend-webgpu/test/support.js';
import { CHECKS } from './checks.js';
import { TYPES } from './support.js';

const NAMES = Object.keys(CHECKS);

function checkOn(name, lengths: number[], typesOf: (check: string) => string[]) {
  let accelerator;
  const warnings: string[] = [];
  beforeAll(async () => {
    accelerator = await openAccelerator(name);
    setDebugSink((text) => warnings.push(text));
  });
  afterAll(() => void setDebugSink());
  test.each(NAMES.flatMap((check) => typesOf(check).map((type) => [check, type])))('%s of %s', async (check, type) => {
    for (const length of lengths) await CHECKS[check](type, length, { accelerator });
    expect(warnings).toEqual([]);
    expect(accelerator.statistics.residentBytes).toBe(0);
  });
}

describe('wasm', () => {
  const FEW = {
    order: ['i32'],
    compact: ['u8c', 'f32'],
    exclusiveScan: ['i16', 'f32'],
    inclusiveScan: ['u32', 'f64'],
    totals: ['u8', 'i32', 'f32', 'f64'],
    positions: ['u32', 'f32'],
    transformReduce: ['i16'],
    runs: ['u8'],
    weights: ['f32'],
    argSort: ['f32'],
    topK: ['u16', 'f64'],
    fft: ['f32', 'f64'],
  };
  checkOn('wasm', [0, 1, 2049, 70_001], (check) => FEW[check] ?? TYPES);
});

describe('reference', () => {
  checkOn('reference', [1, 33, 2100], (check) => [
    check === 'order' ? 'i32' : /sort|topK/i.test(check) ? 'i16' : 'f64',
  ]);
});

describe('gpujs', () => {
  const OWN = {
    order: ['i32'],
    sort: ['i8'],
    sortByKey: [],
    argSort: [],
    topK: [],
    runs: [],
    transformReduce: [],
    weights: [],
    reduce: [],
    inclusiveScan: [],
    exclusiveScan: [],
  };
  checkOn('gpujs', [2100], (check) => OWN[check] ?? ['f32']);
});

describeOnDevice('webgpu', () => {
  const OWN = {
    order: ['i32'],
    sortByKey: ['f64'],
    compact: ['u8'],
    totals: ['i32'],
    argSort: [],
    runs: [],
    reduce: [],
    inclusiveScan: [],
    exclusiveScan: [],
  };
  checkOn('webgpu', [4100], (check) => OWN[check] ?? ['f32']);
});
