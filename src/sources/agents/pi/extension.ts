/** pi loads this for one run, and then sends through the addresses in its environment. */
export default function pointAtProxy(pi: { registerProvider(name: string, options: { baseUrl: string }): void }): void {
  for (const name of ['openai', 'anthropic']) {
    const baseUrl = process.env[`${name.toUpperCase()}_BASE_URL`];
    if (baseUrl) pi.registerProvider(name, { baseUrl });
  }
}
