/** Load the library through this file. It is CommonJS, and in a split bundle a direct `import()` of it has no names. */
export { env, InferenceSession, Tensor } from 'onnxruntime-web';
