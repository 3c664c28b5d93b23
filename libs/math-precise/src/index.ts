/** Every function of this package, by name. */
export const preciseMath: Readonly<Record<string, never>> = /*#__PURE__*/ Object.freeze({});
