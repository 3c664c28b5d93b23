// Coherence as a state machine: random programs over views and an array on four devices, against plain arrays.
import { array, arrayView, copy, copyAsync } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parallelForEach, parallelForEachAsync } from '../src/index.js';
import { blocking, queued } from './devices.js';
import { add, assign, fail, fill, setFirst } from './kernels.js';

const [ROWS, COLUMNS] = [3, 4];
const SIZE = ROWS * COLUMNS;
/** An element of the model is a number, or one of these. */
const [UNSPECIFIED, SPOILED] = ['unspecified', 'spoiled'];

class World {
  /** The last two have room for two storages, so they evict all the time. */
  devices = [
    blocking(),
    queued(),
    blocking({ cacheBytes: 8 * SIZE }, () => ({ copy: undefined })),
    queued({ cacheBytes: 8 * SIZE }),
  ];
  /** What to await at the end. The program goes on without waiting for these. */
  checks = [];
  next = 100;

  constructor(home) {
    const shape = extent(ROWS, COLUMNS);
    const counting = () => Array.from({ length: SIZE }, () => this.next++);
    this.roots = [0, 1].map(() => this.overHost(Int32Array.from(counting())));
    const model = counting();
    this.roots.push({ view: arrayView(array(shape, Int32Array.from(model), this.devices[home].defaultView)), model });
    this.roots.push({ view: arrayView(shape, 'i32'), model: Array(SIZE).fill(UNSPECIFIED) });
  }

  overHost(data) {
    return { data, view: arrayView(extent(ROWS, COLUMNS), data), model: [...data] };
  }

  /** A section, and the model's elements for it. */
  part({ root, row, column, rows, columns }, size = [Math.min(rows, ROWS - row), Math.min(columns, COLUMNS - column)]) {
    const { view, model, data } = this.roots[root];
    const origin = [Math.min(row, ROWS - size[0]), Math.min(column, COLUMNS - size[1])];
    const at = [...extent(size).indices()].map(([r, c]) => (origin[0] + r) * COLUMNS + origin[1] + c);
    const values = at.map((k) => model[k]);
    return {
      view: view.section(origin, size),
      data,
      at,
      values,
      isDefined: values.every((value) => typeof value === 'number'),
      isSpoiled: values.includes(SPOILED),
      assign: (value) => at.forEach((k, nth) => (model[k] = value(values[nth], nth))),
    };
  }

  later(promise) {
    const check = Promise.resolve(promise);
    check.catch(() => {});
    this.checks.push(check);
  }

  /** Tries the blocking form, and where it is told to, the other. */
  async either(blockingForm, asyncForm, useAsync) {
    try {
      if (!useAsync) return blockingForm();
    } catch (error) {
      if (!/cannot block/.test(error.message)) throw error;
    }
    return asyncForm();
  }

  launch({ device, background }, domain, kernel) {
    const on = this.devices[device].defaultView;
    const later = () => this.later(parallelForEachAsync(on, domain, kernel));
    return this.either(() => parallelForEach(on, domain, kernel), later, background);
  }

  /** Runs a host access, after awaiting the view if it turns out to need that. */
  onHost(view, access) {
    return this.either(access, async () => {
      await Promise.allSettled([
        ...this.devices.map((device) => device.defaultView.createMarker()),
        view.synchronizeAsync(),
      ]);
      return access();
    });
  }
}

async function expectContents({ values, isSpoiled }, reading) {
  if (isSpoiled) return expect(reading).rejects.toMatchObject({ code: 'data-lost' });
  expect([...(await reading)].map((value, k) => (values[k] === UNSPECIFIED ? UNSPECIFIED : value))).toEqual(values);
}

const STEPS = {
  async add(world, part, step) {
    if (!part.isDefined) return;
    await world.launch(step, part.view.extent, add(part.view, 1000));
    part.assign((value) => value + 1000);
  },
  async fill(world, part, step) {
    const value = world.next++;
    await world.launch(step, part.view.extent, fill(part.view, value));
    part.assign(() => value);
  },
  async setFirst(world, part, step) {
    if (part.isSpoiled) return;
    const value = world.next++;
    await world.launch(step, part.view.extent, setFirst(part.view, value));
    part.assign((old, nth) => (nth === 0 ? value : old));
  },
  async assign(world, part, step) {
    const source = world.part(step.other, [...part.view.extent]);
    if (!source.isDefined || step.other.root === step.part.root) return;
    await world.launch(step, part.view.extent, assign(source.view.asReadonly(), part.view));
    part.assign((_, nth) => source.values[nth]);
  },
  async fail(world, part, { device }) {
    const future = parallelForEachAsync(world.devices[device].defaultView, part.view.extent, fail(part.view));
    world.later(expect(future).rejects.toMatchObject({ code: 'abort' }));
    part.assign(() => SPOILED);
  },
  async copy(world, part, step) {
    const source = world.part(step.other, [...part.view.extent]);
    if (source.isSpoiled || (step.other.root === step.part.root && source.at.some((k) => part.at.includes(k)))) return;
    const ends = [source.view, part.view];
    await world.either(
      () => copy(...ends),
      () => world.later(copyAsync(...ends)),
      step.background,
    );
    part.assign((_, nth) => source.values[nth]);
  },
  async copyIn(world, part, { background }) {
    const values = part.at.map(() => world.next++);
    await world.either(
      () => copy(values, part.view),
      () => world.later(copyAsync(values, part.view)),
      background,
    );
    part.assign((_, nth) => values[nth]);
  },
  async copyOut(world, part) {
    const out = [];
    world.later(
      expectContents(
        part,
        copyAsync(part.view, out).then(() => out),
      ),
    );
  },
  async read(world, part, { background }) {
    world.later(
      expectContents(
        part,
        world.either(
          () => part.view.toArray(),
          () => part.view.toArrayAsync(),
          background,
        ),
      ),
    );
  },
  async get(world, part) {
    await expectContents(
      part,
      world.onHost(part.view, () => [...part.view.extent.indices()].map((i) => part.view.get(i))),
    );
  },
  async set(world, part) {
    const value = world.next++;
    await world.onHost(part.view, () => part.view.set(0, 0, value));
    part.assign((old, nth) => (nth === 0 ? value : old));
  },
  async synchronize(world, part, { background }) {
    if (!part.data) return;
    const done = world.either(
      () => part.view.synchronize(),
      () => part.view.synchronizeAsync(),
      background,
    );
    await expectContents(
      part,
      done.then(() => part.at.map((k) => part.data[k])),
    );
  },
  async synchronizeTo(world, part, { device, background }) {
    if (part.isSpoiled) return;
    world.later(part.view.synchronizeToAsync(world.devices[device].defaultView, background ? 'read' : 'readWrite'));
  },
  async refresh(world, part) {
    if (!part.data) return;
    // Changing memory that a read in flight is about to use would be the program's own race.
    await Promise.all(world.checks);
    part.assign((_, nth) => (part.data[part.at[nth]] = world.next++));
    part.view.refresh();
  },
  async discard(_world, part) {
    part.view.discardData();
    part.assign(() => UNSPECIFIED);
  },
  async disposeSection(_world, part) {
    if (!part.data || part.isSpoiled) return part.view.dispose();
    await part.view[Symbol.asyncDispose]();
    await expectContents(
      part,
      part.at.map((k) => part.data[k]),
    );
  },
  /** A new view of changed memory shows that memory, whatever the old one had pending. */
  async replaceView(world, { data }, { part }) {
    if (!data) return;
    await Promise.all(world.checks);
    data.forEach((_, k) => (data[k] = world.next++));
    world.roots[part.root] = world.overHost(data);
  },
  async pause() {
    await new Promise(setImmediate);
  },
};

const upTo = (max, min = 0) => fc.integer({ min, max });
const parts = fc.record({
  root: upTo(3),
  row: upTo(ROWS - 1),
  column: upTo(COLUMNS - 1),
  rows: upTo(ROWS, 1),
  columns: upTo(COLUMNS, 1),
});
const steps = fc.record({
  name: fc.constantFrom(...Object.keys(STEPS)),
  part: parts,
  other: parts,
  device: upTo(3),
  background: fc.boolean(),
});

it('loses no write and gives no stale read', async () => {
  await fc.assert(
    fc.asyncProperty(upTo(3), fc.array(steps, { maxLength: 60, size: 'max' }), async (home, program) => {
      const world = new World(home);
      for (const step of program) await STEPS[step.name](world, world.part(step.part), step);
      await Promise.all(world.checks);
      for (let root = 0; root < world.roots.length; root++) {
        for (const [row, column] of extent(ROWS, COLUMNS).indices()) {
          const part = world.part({ root, row, column }, [1, 1]);
          await expectContents(part, part.view.toArrayAsync());
        }
      }
      world.devices.forEach((device) => device.dispose());
    }),
    { numRuns: Number(process.env.TESSAMP_RUNS ?? 300) },
  );
});
