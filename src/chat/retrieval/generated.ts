/** Files that a program wrote. They repeat or bury what people wrote, so they are not searched. */

const directories = /^(node_modules|bower_components|__pycache__|\.venv|\.next|\.yarn|dist|coverage)$/i;
const files =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$|\.(lock|lockb|map|snap|svg|min\.js|min\.css|pb\.go|tsbuildinfo)$|_pb2\.py$/i;

export const hasGeneratedName = (name: string, isDirectory: boolean): boolean =>
  (isDirectory ? directories : files).test(name);

const notice =
  /^\W*(@generated|code generated .* do not edit|(this (file|code) (is|was|has been) )?(auto-?|automatically )generated|this file (is|was) generated)/im;

export function looksGenerated(text: string, lineCount: number, prose: boolean): boolean {
  return notice.test(text.slice(0, 500)) || (!prose && text.length > 2000 && text.length / lineCount > 300);
}
