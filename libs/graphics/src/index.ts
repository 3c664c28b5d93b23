export { type AddressMode, type Filter, type Sampler, sampler, type SamplerOptions } from './sampler.js';
export { texture, textureView, writeonlyTextureView } from './texture.js';
export type {
  BitsOf,
  ReadableTexture,
  ReadonlyTextureView,
  TexelType,
  Texture,
  TextureBase,
  TextureOptions,
  TexturePlacement,
  TextureRegion,
  TextureView,
  TextureViewOptions,
  WriteonlyTextureView,
} from './types.js';
