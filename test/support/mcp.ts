import path from 'node:path';

export const referenceServer = (name) =>
  path.resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
export const viaNode = (...args) => ({ command: process.execPath, args });

export const referenceServers = {
  everything: viaNode(referenceServer('everything')),
  files: viaNode(referenceServer('filesystem'), '${workspaceFolder}'),
};
