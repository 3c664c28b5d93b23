// The optional parts of C++ AMP that tessamp lacks, so that every report shows what is missing.
import type { Requirement } from '../../suite/requirement.js';

/** The statements of a whole group, in the order of their ids. */
function missing(group: string, notImplemented: string, statements: readonly string[]): Requirement[] {
  return statements.map((statement, k) => ({
    id: `${group}-${String(k + 1).padStart(2, '0')}`,
    statement,
    notImplemented,
    cases: {},
  }));
}

export const unimplementedRequirements: readonly Requirement[] = [
  ...missing('NORM', 'tessamp has no `norm` or `unorm`.', [
    'A `norm` or a `unorm` is one binary32 value, zero by default, and constants name its bounds.',
    'Making one from any other number clamps it, even from an infinity.',
    'Arithmetic between two of the same type clamps after every operation. They compare as floats.',
    'Arithmetic with an ordinary number gives a float, which is not clamped.',
  ]),
  ...missing('VEC', 'tessamp has no short vectors.', [
    '`norm` stays within -1 to 1 and `unorm` within 0 to 1, and both read as floats.',
    'Six component types come in lengths 2, 3 and 4. A vector is made from nothing, a scalar, components or a vector.',
    'Arithmetic goes component by component, and equality gives one boolean. Only integer vectors have bit operators.',
    'Components have the names `xyzw` or `rgba`, which combine into swizzles.',
    'A vector is a value, on the host and in kernels, and tells its length and its component type.',
    'Constructors keep the length. Those of `norm` and `unorm` vectors clamp the floats that they are given.',
    'Converting a vector casts each component, and scales none.',
    'A scalar on either side of an operator stands for a vector of its copies.',
    'Each component obeys the rules of its scalar type, for division, shifts, wrapping and clamping.',
    'Vectors are equal when all their components are, so one that holds NaN equals nothing.',
    'Reading a swizzle makes a copy. Assigning to one reads the whole source before it writes.',
    'Components and swizzles have accessors, and a reference to a component works with atomics.',
    'Traits lead from a component type and a length to the vector type, and back.',
    'Components are stored in order, without padding.',
  ]),
  ...missing('TEX', 'tessamp has no textures.', [
    'A texture has rank 1 to 3, and its lengths and its size are limited.',
    'Each texel type allows certain numbers of bits for a component.',
    'A number of bits that the texel type does not allow is an error.',
    'A texture is made from an extent, from host data or from another texture, and a copy is deep.',
    'Only kernels read and write texels, a whole one at a time. A texture never moves by itself.',
    'Any texture can be read, but only one with a single 32-bit component can be read and written in one kernel.',
    'A writable view writes one mipmap level, in any format.',
    'A read-only view covers a range of levels, and only it can be sampled.',
    'A view shares the texture’s texels, and its extent is that of its first level.',
    'Each mipmap level halves the lengths of the one before, down to 1. The program fills the levels.',
    'A texture tells its extent, its levels, its bits, its accelerator view and the bytes that it takes.',
    'Integer texels saturate when stored, and are extended by their signedness when loaded.',
    'A `unorm` is stored as the nearest code, and the largest code loads as 1.',
    'A `norm` is stored as the nearest signed code, and the two lowest codes load as -1.',
    'A 16-bit float is stored by rounding towards zero, and loads exactly.',
    'Copies move a texture or a part of one as packed bytes, and convert nothing.',
    'A copy with the host throws for too little data, a section out of range or several levels.',
    'A copy between textures needs matching formats, may cross accelerators, and cannot stay within one level.',
    'A staging texture gives the host its bytes, with a pitch for rows and one for slices.',
    'Capturing a texture twice does not lift the limits on reading and writing it in one kernel.',
  ]),
  ...missing('SMP', 'tessamp has no samplers.', [
    'A sampler is a fixed choice of filter, address mode and border colour.',
    '`sample` takes a sampler, coordinates and a level of detail, on textures of floats, `norm` or `unorm`.',
    'Coordinates run from 0 to 1 along each axis, with x along the last dimension.',
    'Point filtering takes the texel under the coordinates, and linear filtering weighs the nearest on each axis.',
    'The address mode clamps, wraps or mirrors each texel’s index, or gives the border colour.',
    'The level of detail picks the nearest mipmap level, or blends two.',
    'Positions between texels and between levels are resolved to at least 8 bits.',
    'The four gather functions work on the first level of a texture of rank 2, whatever the filter.',
    'A gather gives one component of each of the four texels that linear filtering would weigh.',
  ]),
];
