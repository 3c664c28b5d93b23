// Checked by tsc, from types.test.ts, and never run. Each marked line must fail to compile, and every other must pass.
import {
  Accelerator,
  type AcceleratorView,
  array,
  type ArrayView,
  arrayView,
  Atomic,
  atomicCompareExchange,
  atomicFetchAdd,
  atomicFetchAnd,
  copy,
  copyAsync,
  type DeviceArray,
  type ElementType,
  explain,
  type Extent,
  extent,
  type Index,
  index,
  kernelFunction,
  openAccelerator,
  parallelForEach,
  parallelForEachAsync,
  type Readable,
  type ReadonlyArrayView,
  TileBarrier,
  type TiledIndex,
  type Writable,
} from 'tessamp';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<A>(value: A): { is<B>(...wrong: Same<A, B> extends true ? [] : [never]): void };

const grid = arrayView(extent(4, 4), new Float32Array(16));
const line = arrayView(new Int32Array(4));
const owned = array(extent(4, 4), 'f32');
const on = new Accelerator().defaultView;

// What is inferred.
typeOf(grid).is<ArrayView<'f32', 2>>();
typeOf(line).is<ArrayView<'i32', 1>>();
typeOf(owned).is<DeviceArray<'f32', 2>>();
typeOf(array(extent(2), [1, 2], on, 'none')).is<DeviceArray<'f64', 1>>();
typeOf(array(grid.asReadonly(), on)).is<DeviceArray<'f32', 2>>();
typeOf(array(extent(2), new Uint16Array(2))).is<DeviceArray<'u16', 1>>();
typeOf(arrayView(owned)).is<ArrayView<'f32', 2>>();
typeOf(arrayView(Buffer.alloc(3))).is<ArrayView<'u8', 1>>();
typeOf(arrayView(new ImageData(2, 2))).is<ArrayView<'u8c', 3>>();
typeOf(arrayView(new Float64Array(new SharedArrayBuffer(8)))).is<ArrayView<'f64', 1>>();
typeOf(grid.project(0)).is<ArrayView<'f32', 1>>();
typeOf(
  grid
    .section([1, 1], extent(2, 2))
    .reinterpretAs('u8')
    .viewAs(extent(1, 2, 3)),
).is<ArrayView<'u8', 3>>();
typeOf(grid.asReadonly().section(index(1, 1))).is<ReadonlyArrayView<'f32', 2>>();
typeOf(grid.toArray()).is<Float32Array>();
typeOf(grid.data()).is<Float32Array>();
typeOf(owned.acceleratorView).is<AcceleratorView | undefined>();
typeOf(grid.sourceAcceleratorView).is<AcceleratorView>();
typeOf(extent([2, 3])).is<Extent<2>>();
typeOf(extent(...[2, 3].map(Number))).is<Extent<number>>();
typeOf(extent(2, 3).add(index(1, 1))[1]).is<number>();

// Helpers: a parameter without an annotation is a number.
typeOf(kernelFunction(() => [[], (x) => x + 1])).is<(x: number) => number>();
typeOf(kernelFunction(() => [[], (view: Readable<'i32', 1>, k: number) => view.get(k)])(line, 0)).is<number>();
typeOf(kernelFunction((view: Readable<'i32', 1>) => view.get(0))(line)).is<number>();

// Kernels, in both forms.
const twice = kernelFunction(() => [[], (x: number) => 2 * x]);
parallelForEach(grid.extent, () => [[grid, twice], ([i, j]) => grid.set(i, j, twice(i + j))]);
parallelForEach(on, grid.extent, (i) => typeOf(i).is<Index<2>>());
parallelForEach(line.extent, () => [[line], (i) => atomicFetchAdd(line.ref(i), 1)]);
parallelForEach(on, grid.extent.tile(2, 2).pad(), () => [
  [grid],
  (t) => {
    typeOf(t).is<TiledIndex<2>>();
    const [row, column] = t.local;
    const block = t.tileStatic('f32', 2, 2);
    typeOf(block).is<ArrayView<'f32', 2>>();
    if (grid.extent.contains(t)) block.set(row, column, grid.get(t));
    t.barrier.wait();
    grid.set(t, block.get(t.local));
  },
]);
const done: Promise<void> = parallelForEachAsync(line.extent.tile(2), (t) => t.barrier.wait(), {
  signal: AbortSignal.abort(),
});
await Promise.all([done, copyAsync(grid, owned), openAccelerator('wasm', { threads: 1 })]);
typeOf(explain(line.extent, () => {}).ir).is<string>();

// Generic code needs no cast, and a rank widens.
export function assign<T extends ElementType, N extends number>(
  from: Readable<T, N>,
  to: Writable<T, N>,
): DeviceArray<T, N> {
  parallelForEach(to.extent, () => [[from, to], (i) => to.set(i, from.get(i.add(from.extent.origin)) + i.rank)]);
  using scratch = arrayView(from.extent, from.elementType);
  copy(from, scratch);
  copy(scratch.section(from.extent).toArray(), to);
  from.copyTo(to);
  return array(from.extent, to.section(to.extent.origin, to.extent));
}
assign(grid.asReadonly(), owned);
export const widened: [Writable, ReadonlyArrayView, ArrayView<'f32'>, Extent, Index, TiledIndex[]] = [
  owned,
  grid,
  grid,
  grid.extent.tile(1, 1),
  index(1),
  [] as TiledIndex<2>[],
];

// @ts-expect-error too few coordinates
grid.get(1);
// @ts-expect-error too many coordinates
line.get(1, 2);
// @ts-expect-error no value
grid.set(1, 2);
// @ts-expect-error an index of another rank
grid.get(index(1));
// @ts-expect-error an extent is no index
grid.get(grid.extent);
// @ts-expect-error an origin of another rank
grid.section([1]);
// @ts-expect-error indices are immutable
index(1, 2)[0] = 3;
// @ts-expect-error past the rank
index(1, 2)[2].toFixed();
// @ts-expect-error mixed ranks
index(1, 2).add(index(1));
// @ts-expect-error there is no product of indices
index(1).mul(index(1));
// @ts-expect-error mixed ranks
extent(1, 2).contains(index(1));
// @ts-expect-error one tile length for each dimension
extent(4, 4).tile(2);
// @ts-expect-error rank 4 has no tiles
extent(2, 2, 2, 2).tile(1, 1, 1);
// @ts-expect-error read-only
grid.asReadonly().set(0, 0, 1);
// @ts-expect-error read-only views give read-only views
grid.asReadonly().project(0).set(0, 1);
// @ts-expect-error read-only
grid.asReadonly().discardData();
// @ts-expect-error read-only
arrayView(grid.asReadonly()).set(0, 0, 1);
// @ts-expect-error read-only
copy(owned, grid.asReadonly());
// @ts-expect-error read-only
copy([1], grid.asReadonly());
// @ts-expect-error between ranks
copy(grid, grid.project(0));
// @ts-expect-error between ranks
copyAsync(grid.project(0), owned);
// @ts-expect-error between ranks
grid.copyTo(grid.project(0));
// @ts-expect-error between element types
copy(line, grid.project(0));
// @ts-expect-error no such element type
array(extent(1), 'i128');
const [ids, halves] = [arrayView(new BigUint64Array(2)), array(extent(2), 'f16')];
typeOf(ids).is<ArrayView<'u64', 1>>();
typeOf(ids.get(0)).is<bigint>();
typeOf(ids.reinterpretAs('i64').toArray()).is<BigInt64Array>();
typeOf(halves.toArray()).is<Float32Array>();
typeOf(atomicFetchAdd(ids.ref(0), 1n)).is<bigint>();
typeOf(new Atomic(ids.ref(0)).load()).is<bigint>();
copy([0.5, 1], halves);
copy([1n, 2n], ids);
// @ts-expect-error a number is no bigint
ids.set(0, 1);
// @ts-expect-error nor for an atomic
atomicFetchAdd(ids.ref(0), 1);
// @ts-expect-error nor in a copy
copy([1, 2], ids);
// @ts-expect-error no atomics on binary16
halves.ref(0);
// @ts-expect-error no bit operations on floats
atomicFetchAnd(grid.ref(0, 0), 1);
// @ts-expect-error no bit operations on floats
new Atomic(grid.ref(0, 0)).fetchXor(1);
// @ts-expect-error no atomics on bytes
atomicFetchAdd(line.reinterpretAs('u8').ref(0), 1);
// @ts-expect-error the expected value is an object
atomicCompareExchange(line.ref(0), 0, 1);
// @ts-expect-error an async kernel
parallelForEach(line.extent, async () => {});
// @ts-expect-error an async kernel
parallelForEach(line.extent, () => [[line], async (i) => line.set(i, 1)]);
// @ts-expect-error a domain of another rank
parallelForEach(line.extent, () => [[grid], (i) => grid.set(i, 1)]);
// @ts-expect-error no barrier without tiles
parallelForEach(line.extent, (i) => i.barrier.wait());
// @ts-expect-error a tiled kernel takes a tiled index
parallelForEach(line.extent.tile(2), (i: Index<1>) => i[0]);
// @ts-expect-error tile memory has a rank
parallelForEach(line.extent.tile(2), (t) => void t.tileStatic('f32'));
// @ts-expect-error only the runtime makes barriers
new TileBarrier();
// @ts-expect-error no such accelerator
await openAccelerator('cuda');
