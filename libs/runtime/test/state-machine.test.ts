// Coherence as a state machine: random programs on six devices, against plain arrays. They use sections of an array,
// of a view with no source, and of overlapping views and rows that are made separately over one buffer.
import { array, arrayView, copy, copyAsync } from '@tessamp/array';
import { extent } from '@tessamp/extent';
import { setDebugSink } from '@tessamp/lang';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { parallelForEach, parallelForEachAsync } from '../src/index.js';
import { blocking, dirtyWasm, inPlace, interpreter, JUNK_BYTE, queued } from './devices.js';
import { add, assign, fail, fill } from './kernels.js';

const [ROWS, COLUMNS] = [3, 4];
const SIZE = ROWS * COLUMNS;
/** A view of the shared buffer starts at one of this many of its rows. */
const WINDOWS = 3;
/** A cell of the model is a number, or one of these. */
const [UNSPECIFIED, SPOILED] = ['unspecified', 'spoiled'];
const JUNK = JUNK_BYTE * 0x01010101;

setDebugSink(() => {});
afterAll(() => void setDebugSink());

/** Writes without reading, and only to the first cell. */
const setFirst = (view, value) => () => [
  [view, value],
  ([row, column, k]) => {
    if (row === 0 && column === 0) view.set(row, column, k, value);
  },
];

/** Each cell of the model is `depth` equal elements, so that one program can run on small views or on large ones. */
class World {
  /** What to await at the end. The program goes on without waiting for these. */
  checks = [];
  next = 100;
  mayHaveFailedInPlace = false;

  constructor(home, depth, backend) {
    this.depth = depth;
    const tight = { cacheBytes: 8 * SIZE * depth };
    // Two have room for two storages, so they evict all the time. The last runs asynchronous launches at once.
    this.devices = [
      blocking({}, undefined, backend()),
      queued({}, backend()),
      blocking(tight, () => ({ copy: undefined }), backend()),
      queued(tight, backend()),
      inPlace(Infinity, backend()),
      inPlace(0, backend()),
    ];
    const counting = (length) => Array.from({ length }, () => this.next++);
    const overHost = (model) => ({ model, data: this.elements(model), views: new Map() });
    const shape = (this.shape = extent(ROWS, COLUMNS, depth));
    const [shared, alone, owned] = [counting(SIZE + (WINDOWS - 1) * COLUMNS), counting(SIZE), counting(SIZE)];
    this.roots = [
      overHost(shared),
      overHost(alone),
      { view: arrayView(array(shape, this.elements(owned), this.devices[home].defaultView)), model: owned },
      { view: arrayView(shape, 'i32'), model: Array(SIZE).fill(0) },
    ];
    for (const root of this.roots.slice(0, 2)) {
      for (let window = 0; window < (root.model.length - SIZE) / COLUMNS + 1; window++) {
        for (const asRows of [false, true]) this.makeView(root, window, asRows);
      }
    }
  }

  elements(cells) {
    const data = new Int32Array(cells.length * this.depth);
    cells.forEach((value, k) => data.fill(value, k * this.depth, (k + 1) * this.depth));
    return data;
  }

  cellOf(data, k) {
    return data.subarray(k * this.depth, (k + 1) * this.depth);
  }

  /** The cells of some elements. One whose elements differ is a list of them. */
  cells(elements) {
    return Array.from({ length: elements.length / this.depth }, (_, k) => {
      const cell = elements.slice(k * this.depth, (k + 1) * this.depth);
      return cell.every((value) => value === cell[0]) ? cell[0] : [...new Set(cell)];
    });
  }

  makeView({ data, views }, window, asRows) {
    const first = window * COLUMNS;
    const row = (r) => Array.from({ length: COLUMNS }, (_, c) => this.cellOf(data, first + r * COLUMNS + c));
    const view = asRows
      ? arrayView(Array.from({ length: ROWS }, (_, r) => row(r)))
      : arrayView(this.shape, data.subarray(first * this.depth));
    views.set(`${window} ${asRows}`, view);
  }

  /** A section, and the model's cells for it. */
  part(where, size = [Math.min(where.rows, ROWS - where.row), Math.min(where.columns, COLUMNS - where.column)]) {
    const root = this.roots[where.root];
    const { model, data } = root;
    const [window, asRows] = [where.root === 0 ? where.window : 0, !!data && where.asRows];
    const whole = root.view ?? root.views.get(`${window} ${asRows}`);
    const origin = [Math.min(where.row, ROWS - size[0]), Math.min(where.column, COLUMNS - size[1])];
    const at = [...extent(size[0], size[1]).indices()].map(
      ([r, c]) => (window + origin[0] + r) * COLUMNS + origin[1] + c,
    );
    const values = at.map((k) => model[k]);
    return {
      view: whole.section([...origin, 0], [size[0], size[1], this.depth]),
      ...{ world: this, root, whole, window, asRows, data, at, values },
      isDefined: values.every((value) => typeof value === 'number'),
      isSpoiled: values.includes(SPOILED),
      overlaps: (other) => other.root === root && other.at.some((k) => at.includes(k)),
      /** The typed array under it, if that is one piece. */
      memory:
        data && at.at(-1) - at[0] === at.length - 1 && data.subarray(at[0] * this.depth, (at.at(-1) + 1) * this.depth),
      onHost: () => this.join(at.map((k) => this.cellOf(data, k))),
      assign: (value) => at.forEach((k, nth) => (model[k] = value(values[nth], nth))),
    };
  }

  join(cells) {
    const all = new Int32Array(cells.length * this.depth);
    cells.forEach((cell, k) => all.set(cell, k * this.depth));
    return all;
  }

  /** Waits for all work, reads a result, and fetches the cells in and around some, so that those may be edited. */
  async prepareEdit({ root, at }) {
    await Promise.all(this.checks);
    const result = arrayView(new Int32Array(1));
    // A large view's block may reach into the next cell.
    const margin = this.depth > 1 ? 1 : 0;
    for (let k = Math.max(at[0] - margin, 0); k <= Math.min(at.at(-1) + margin, root.model.length - 1); k++) {
      if (margin === 0 && !at.includes(k)) continue;
      const window = Math.max(Math.floor(k / COLUMNS) - ROWS + 1, 0);
      const cell = root.views
        .get(`${window} false`)
        .project(Math.floor(k / COLUMNS) - window)
        .project(k % COLUMNS);
      await Promise.allSettled([cell.synchronizeAsync()]);
    }
    await parallelForEachAsync(this.devices[0].defaultView, result.extent, fill(result, 1));
    result.get(0);
    result.dispose();
  }

  refresh(view) {
    if (this.mayHaveFailedInPlace) view.discardData();
    view.refresh();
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

async function expectContents({ world, values, isSpoiled }, reading) {
  if (isSpoiled) return expect(reading).rejects.toMatchObject({ code: 'data-lost' });
  const cells = world.cells(await reading);
  expect(cells.flat()).not.toContain(JUNK);
  expect(cells.map((value, k) => (values[k] === UNSPECIFIED ? UNSPECIFIED : value))).toEqual(values);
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
    if (!source.isDefined) return;
    // A kernel that reads a buffer is not taken to replace a part of it.
    if (part.isSpoiled && source.root === part.root) return;
    // Other overlaps are a race, and rows share a launch only with other parts of their own view.
    if (source.overlaps(part) && source.at[0] !== part.at[0]) return;
    if (source.root === part.root && source.whole !== part.whole && (source.asRows || part.asRows)) return;
    await world.launch(step, part.view.extent, assign(source.view.asReadonly(), part.view));
    part.assign((_, nth) => source.values[nth]);
  },
  async fail(world, part, { device, background }) {
    const { defaultView, devicePath } = world.devices[device];
    const launch = [defaultView, part.view.extent, fail(part.view)];
    world.mayHaveFailedInPlace ||= devicePath === 'in-place';
    const failing = world.either(
      () => parallelForEach(...launch),
      () => parallelForEachAsync(...launch),
      background || devicePath !== 'in-place',
    );
    world.later(expect(failing).rejects.toMatchObject({ code: 'abort' }));
    part.assign(() => SPOILED);
  },
  async copy(world, part, step) {
    const source = world.part(step.other, [...part.view.extent]);
    if (source.isSpoiled) return;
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
      () => copy(world.elements(values), part.view),
      () => world.later(copyAsync([...world.elements(values)], part.view)),
      background,
    );
    part.assign((_, nth) => values[nth]);
  },
  /** The typed array itself, as the source of a copy or as a kernel's table. */
  async useMemory(world, part, step) {
    const source = world.part(step.other, [...part.view.extent]);
    if (!source.memory || !source.isDefined) return;
    const [{ memory }, { view }, { depth }] = [source, part, world];
    if (step.variant === 0) {
      await world.launch(step, view.extent, () => [
        [memory, view, depth],
        ([r, c, k]) => view.set(r, c, k, memory[(r * view.extent[1] + c) * depth + k]),
      ]);
    } else {
      await world.either(
        () => copy(memory, view),
        () => world.later(copyAsync(memory, view)),
        step.background,
      );
    }
    part.assign((_, nth) => source.values[nth]);
  },
  async copyToMemory(world, part, step) {
    const source = world.part(step.other, [...part.view.extent]);
    if (!part.memory || !source.isDefined) return;
    await world.either(
      () => copy(source.view, part.memory),
      () => copyAsync(source.view, part.memory),
      step.background,
    );
    part.assign((_, nth) => source.values[nth]);
    await expectContents(source, part.onHost());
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
      world.onHost(part.view, () => {
        const { view } = part;
        return world.elements([...extent(view.extent[0], view.extent[1]).indices()].map(([r, c]) => view.get(r, c, 0)));
      }),
    );
  },
  async set(world, part) {
    const value = world.next++;
    await world.onHost(part.view, () => part.view.set(0, 0, 0, value));
    // A cell too long to set one element at a time is completed by a copy.
    const rest = part.view.project(0).project(0).section([1]);
    await copyAsync(new Int32Array(world.depth - 1).fill(value), rest);
    part.assign((old, nth) => (nth === 0 ? value : old));
  },
  async synchronize(world, part, { background }) {
    if (!part.data) return;
    const done = world.either(
      () => part.view.synchronize(),
      () => part.view.synchronizeAsync(),
      background,
    );
    await expectContents(part, done.then(part.onHost));
  },
  async synchronizeTo(world, part, { device, background }) {
    if (part.isSpoiled) return;
    world.later(part.view.synchronizeToAsync(world.devices[device].defaultView, background ? 'read' : 'readWrite'));
  },
  async refresh(world, part) {
    if (!part.data) return;
    // Changing memory that a read in flight is about to use would be the program's own race.
    await Promise.all(world.checks);
    part.assign((_, nth) => world.cellOf(part.data, part.at[nth]).fill(world.next++)[0]);
    world.refresh(part.view);
  },
  async edit(world, part) {
    if (!part.data || part.isSpoiled) return;
    await world.prepareEdit(part);
    part.assign((_, nth) => world.cellOf(part.data, part.at[nth]).fill(world.next++)[0]);
  },
  /** An edit on top of unread results survives, and whoever looks next is told. */
  async editUnderResults(world, part, step) {
    if (!part.data || !part.isDefined) return;
    await world.prepareEdit(part);
    await world.launch({ ...step, background: false }, part.view.extent, add(part.view, 1000));
    const [cell, value] = [world.cellOf(part.data, part.at[0]), world.next++];
    const wasDelivered = cell[0] === part.values[0] + 1000;
    cell.fill(value);
    const alias = arrayView(part.whole);
    if (step.variant === 0) await Promise.allSettled([alias[Symbol.asyncDispose]()]);
    const reading = part.view.toArrayAsync();
    if (wasDelivered) await reading;
    else await expect(reading).rejects.toMatchObject({ code: 'data-lost' });
    expect(world.cells(cell)).toEqual([value]);
    // The conflict takes whole blocks, so the model starts again from the host's memory.
    await Promise.allSettled([...part.root.views.values()].map((view) => view.synchronizeAsync()));
    for (const view of part.root.views.values()) world.refresh(view);
    world.cells(part.data).forEach((held, k) => (part.root.model[k] = typeof held === 'number' ? held : UNSPECIFIED));
  },
  async discard(_world, part) {
    part.view.discardData();
    part.assign(() => UNSPECIFIED);
  },
  async disposeSection(_world, part) {
    if (!part.data || part.isSpoiled) return part.view.dispose();
    await part.view[Symbol.asyncDispose]();
    await expectContents(part, part.onHost());
  },
  /** Makes the view anew, and drops or disposes of the old one. */
  async replaceView(world, { root, whole, window, asRows }, { variant }) {
    // A new view may go back to the host's memory after a failure, which the model does not follow.
    if (!root.data || root.model.includes(SPOILED)) return;
    if (variant === 0) whole.dispose();
    world.makeView(root, window, asRows);
  },
  async pause() {
    await new Promise(setImmediate);
  },
};

const upTo = (max, min = 0) => fc.integer({ min, max });
const parts = fc.record({
  root: fc.constantFrom(0, 0, 0, 1, 2, 3),
  window: upTo(WINDOWS - 1),
  asRows: fc.constantFrom(false, false, false, true),
  row: fc.constantFrom(0, 0, 1, 2),
  column: fc.constantFrom(0, 0, 0, 1, 2, 3),
  rows: fc.constantFrom(1, 2, 3, 3),
  columns: fc.constantFrom(1, 2, 3, 4, 4, 4),
});
const steps = fc.record({
  name: fc.constantFrom(...Object.keys(STEPS)),
  part: parts,
  other: parts,
  device: upTo(5),
  background: fc.boolean(),
  variant: upTo(1),
});

const RUNS = Number(process.env.TESSAMP_RUNS ?? 200);

it.each([
  ['small', 1, interpreter, RUNS],
  // Sections of four cells or more are large, and no cell is a whole number of blocks.
  ['large', 4500, dirtyWasm, RUNS / 5],
])('loses no write and gives no stale read with %s views', async (_, depth, backend, numRuns) => {
  await fc.assert(
    fc.asyncProperty(upTo(5), fc.array(steps, { maxLength: 60, size: 'max' }), async (home, program) => {
      const world = new World(home, depth, backend);
      for (const step of program) await STEPS[step.name](world, world.part(step.part), step);
      await Promise.all(world.checks);
      for (const [root, window, row, column] of extent(4, 2, ROWS, COLUMNS).indices()) {
        if (root > 0 && window > 0) continue;
        const part = world.part({ root, window: 2 * window, asRows: false, row, column }, [1, 1]);
        await expectContents(part, part.view.toArrayAsync());
      }
      for (const device of world.devices) await device[Symbol.asyncDispose]();
    }),
    { numRuns },
  );
});
