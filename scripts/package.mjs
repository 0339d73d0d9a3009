/** `npm run package [-- --links URL --pictures URL]`: writes the VSIX. A store needs the README's paths to be whole URLs. */
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';

const { links, pictures, out } = parseArgs({
  options: {
    links: { type: 'string' },
    pictures: { type: 'string' },
    out: { type: 'string', default: 'context-inspector.vsix' },
  },
}).values;

if ((links ?? pictures) !== undefined && ![links, pictures].every((url) => url?.startsWith('https://'))) {
  console.error('Give both --links and --pictures, each as a URL that starts with https://. See docs/releasing.md.');
  process.exit(2);
}

await createVSIX({
  packagePath: out,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: links !== undefined,
  baseContentUrl: links,
  baseImagesUrl: pictures,
});
