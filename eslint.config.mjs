import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** A folder of src imports only from those before it. */
const order = ['shared','threads','models','tokens','workspace','formats','request','inspection','rounds','chat','sources','views','vscode','cli'];

/** Each of these packages has one folder that may import it. */
const owners = { vscode: 'vscode', tiktoken: 'tokens', openai: 'wire' };

const importDirection = order.map((folder, index) => {
  const later = [...order.slice(index + 1), ...(folder === 'cli' ? ['vscode'] : [])];
  const patterns = [
    {
      regex: `^${folder === 'protocol' ? '\\./' : '(\\.\\./)+'}(${later.join('|')})(/|$)`,
      message: `src/${folder} imports only from the folders above it.`,
    },
    ...Object.entries(owners)
      .filter(([, owner]) => owner !== folder)
      .map(([name, owner]) => ({ regex: `^${name}(/|$)`, message: `Only src/${owner} imports ${name}.` })),
  ];
  return {
    files: [`src/${folder}/**`, `src/${folder}.ts`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
});

const typesOnly = { regex: '/src/', allowTypeImports: true, message: 'A webview takes only types from src.' };
const toolkit = { regex: '^@vscode/webview-ui-toolkit', message: 'Only webview/controls imports the toolkit.' };

export default defineConfig(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.ts', 'webview/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-import-type-side-effects': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  // The type checker knows the scripts' globals.
  { files: ['scripts/**'], rules: { 'no-undef': 'off' } },
  importDirection,
  {
    files: ['webview/**/*.{ts,tsx}'],
    rules: { 'no-restricted-imports': ['error', { patterns: [typesOnly, toolkit] }] },
  },
  { files: ['webview/controls/*.tsx'], rules: { 'no-restricted-imports': ['error', { patterns: [typesOnly] }] } },
);
