/**
 * Desktop VS Code gives each webview an origin of its own, and so a process apart from the workbench's. In code-server
 * they share one thread and one heap. These settings arrange them as on the desktop.
 */

/** A browser resolves every name under it to loopback. A webview's service worker needs the same site as its parent. */
const site = 'editor.localhost';

/** Runs in the page, before the workbench reads its settings. */
function moveWebviews(domain) {
  const { document, location, MutationObserver } = globalThis;
  new MutationObserver((_, observer) => {
    const { dataset } = document.getElementById('vscode-workbench-web-configuration') ?? {};
    if (!dataset) return;
    observer.disconnect();
    const settings = JSON.parse(dataset.settings);
    const { port, pathname } = new URL(settings.webviewEndpoint, location.href);
    dataset.settings = JSON.stringify({ ...settings, webviewEndpoint: `http://{{uuid}}.${domain}:${port}${pathname}` });
  }).observe(document, { childList: true, subtree: true });
}

export const isolatedWebviews = {
  browserFlags: ['--site-per-process', '--enable-features=StrictOriginIsolation'],
  // The workbench's page allows no frame of another origin.
  contextOptions: { bypassCSP: true },
  hostFor: (serverHost) => serverHost.replace('127.0.0.1', `workbench.${site}`),
  prepare: (page) => page.addInitScript(moveWebviews, site),
};
