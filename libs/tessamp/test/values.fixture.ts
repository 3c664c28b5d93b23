// Compiled by types.test.ts: vectors, structs and textures. Each line under a directive must be an error.
import {
  array,
  type ArrayView,
  arrayView,
  atomicFetchAdd,
  copy,
  cross,
  dot,
  type ElementArrays,
  type ElementType,
  extent,
  float2,
  type Float2,
  float3,
  type Float3,
  float4,
  type Float4,
  int2,
  int3,
  length,
  mix,
  normalize,
  parallelForEach,
  sampler,
  struct,
  texture,
  textureView,
  unorm,
  unorm4,
  type Unorm4,
  type ValueOf,
  writeonlyTextureView,
} from '../src/index.js';

const v: Float3 = float3(float2(1, 2), 3);
const [x, y, z] = v;
export const right: [number, Float2, Float3, Float3, Float3, boolean] = [
  x + y + z + dot(v, v) + length(v),
  v.zx,
  v.bgr.add(1).with('yz', v.xy),
  cross(v, normalize(v)),
  mix(v, float3(int3()), 0.5),
  int2(1).shl(2).equals(4),
];
// @ts-expect-error: too few components.
float3(1, 2);
// @ts-expect-error: too many.
float3(float2(), float2());
// @ts-expect-error: no such component.
void v.w;
// @ts-expect-error: a letter twice.
void v.xx;
// @ts-expect-error: two alphabets.
void v.xg;
// @ts-expect-error: immutable.
v.x = 1;
// @ts-expect-error: another length.
v.add(float2());
// @ts-expect-error: another component type.
v.add(int3());
// @ts-expect-error: integers only.
v.mod(2);
// @ts-expect-error: the swizzle has two components.
v.with('xy', v);
// @ts-expect-error: lengths differ.
dot(v, float2());
// @ts-expect-error: three components only.
cross(float2(), float2());
// @ts-expect-error: fractions only.
normalize(int2());

const Body = struct({ position: float3, tag: struct({ id: 'u32', level: unorm }), mass: 'f32' });
const body: ValueOf<typeof Body> = { position: v, tag: { id: 1, level: 0 }, mass: 2 };
const bodies: ArrayView<typeof Body, 1> = arrayView(extent(1), Body, [body]);
export const fields: [Float32Array, Float3[], Float32Array, (typeof body)[]] = [
  bodies.field('mass').toArray(),
  bodies.field('position').toArray(),
  bodies.reinterpretAs('f32').toArray(),
  bodies.toArray(),
];
parallelForEach(bodies.extent.tile(1), (t) => {
  t.tileStatic(Body, 1).set(0, { ...bodies.get(t), mass: bodies.get(t).position.x });
  atomicFetchAdd(bodies.field('tag').field('id').ref(t), 1);
  atomicFetchAdd(bodies.field('position').field('x').ref(t), 1);
});
copy([body], array(extent(1), Body));
// @ts-expect-error: a field is missing.
bodies.set(0, { position: v, mass: 1 });
// @ts-expect-error: a field has another type.
bodies.set(0, { ...body, position: float2() });
// @ts-expect-error: a number is no struct.
bodies.set(0, 1);
// @ts-expect-error: no such field.
bodies.field('charge');
// @ts-expect-error: numbers have no fields.
bodies.field('mass').field('x');
// @ts-expect-error: a read-only view's fields are read-only.
bodies.asReadonly().field('mass').set(0, 1);
// @ts-expect-error: atomics need a number.
bodies.ref(0);
// @ts-expect-error: the objects lack fields.
arrayView(extent(1), Body, [{ mass: 1 }]);
// @ts-expect-error: no such type.
struct({ mass: 'float' });
// @ts-expect-error: element types differ.
copy(bodies, array(extent(1), float3));

/** Code that is generic in a scalar type still sees numbers. */
export function doubled<T extends ElementType>(view: ArrayView<T, 1>): ElementArrays[T] {
  view.set(0, 2 * view.get(0));
  return view.toArray();
}

const image = texture(extent(4, 4), unorm4, { bits: 8, mipLevels: 0 });
const view = textureView(image).asReadonly();
export const texels: [Unorm4, Unorm4, Float4, number] = [
  image.get(0, 0),
  view.sample(sampler(), float2(), 1),
  view.gatherAlpha(sampler(), float2()),
  texture(extent(4), 'f32').asReadonly().sample(0.5),
];
copy(new Uint8Array(64), textureView(image, { level: 0 }));
copy(view, texture(image));
// @ts-expect-error: unorm has no default width.
texture(extent(4), unorm4);
// @ts-expect-error: nor 32 bits.
texture(extent(4), unorm4, { bits: 32 });
// @ts-expect-error: floats have 16 or 32.
texture(extent(4), float4, { bits: 8 });
// @ts-expect-error: no texel type.
texture(extent(4), Body);
// @ts-expect-error: rank 4.
texture(extent(1, 1, 1, 1), 'f32');
// @ts-expect-error: another texel type.
image.set(0, 0, float4());
// @ts-expect-error: only a read-only view samples.
textureView(image).sample(sampler(), float2());
// @ts-expect-error: a read-only view does not write.
view.set(0, 0, unorm4());
// @ts-expect-error: nor is it a destination.
copy(image, view);
// @ts-expect-error: a write-only view does not read.
writeonlyTextureView(image).get(0, 0);
// @ts-expect-error: the point's length is the rank.
view.sample(sampler(), v);
// @ts-expect-error: integers cannot be sampled.
texture(extent(4), 'i32').asReadonly().sample(0.5);
// @ts-expect-error: no third component.
texture(extent(4, 4), float2).asReadonly().gatherBlue(float2());
// @ts-expect-error: no such filter.
sampler({ filter: 'cubic' });
