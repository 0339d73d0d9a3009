import Fraction from 'fraction.js';
import jsep from 'jsep';
import * as z from 'zod';
import { InputError } from '../../../workspace/errors';
import { defineTool } from '../tool';

const longestExpression = 2000;
const mostDigits = 5000;

jsep.addBinaryOp('^', 11, true);
jsep.addBinaryOp('**', 11, true);

export const calculate = defineTool({
  name: 'calculate',
  description:
    'Work out an arithmetic expression exactly, with integers of any size. Use it instead of doing sums yourself.',
  input: z.object({ expression: z.string().describe('Numbers, parentheses and + - * / % ^') }),
  run({ expression }) {
    if (expression.length > longestExpression)
      throw new InputError(`the expression is over ${longestExpression} characters`);
    const plain = expression.replace(/[×·]/g, '*').replaceAll('÷', '/').replaceAll('−', '-');
    // The parser binds a sign tighter than a power and drops parentheses, so a group is kept as a list of one.
    return written(evaluate(jsep(plain.replaceAll('(', '[').replaceAll(')', ']')) as jsep.CoreExpression));
  },
});

const operations: Record<string, (a: Fraction, b: Fraction) => Fraction> = {
  '+': (a, b) => a.add(b),
  '-': (a, b) => a.sub(b),
  '*': (a, b) => a.mul(b),
  '/': (a, b) => a.div(b),
  '%': (a, b) => a.mod(b),
  '^': power,
  '**': power,
};

function evaluate(node: jsep.CoreExpression): Fraction {
  if (node.type === 'Literal' && typeof node.value === 'number') {
    const [digits = '', exponent = '0'] = node.raw.toLowerCase().split('e');
    return new Fraction(digits).mul(power(new Fraction(10), new Fraction(exponent)));
  }
  if (node.type === 'ArrayExpression' && node.elements.length === 1)
    return evaluate(node.elements[0] as jsep.CoreExpression);
  if (isSign(node)) return evaluate(node.argument as jsep.CoreExpression).mul(node.operator === '-' ? -1 : 1);
  const operation = node.type === 'BinaryExpression' ? operations[node.operator] : undefined;
  if (node.type !== 'BinaryExpression' || !operation) {
    throw new InputError('only numbers without separators, parentheses and + - * / % ^ are allowed');
  }
  const [left, right] = [node.left, node.right] as [jsep.CoreExpression, jsep.CoreExpression];
  // -2^2 is -(2^2).
  if (operation === power && isSign(left)) return evaluate({ ...left, argument: { ...node, left: left.argument } });
  const result = operation(evaluate(left), evaluate(right));
  checkDigits(digitsOf(result));
  return result;
}

const isSign = (node: jsep.CoreExpression): node is jsep.UnaryExpression =>
  node.type === 'UnaryExpression' && (node.operator === '-' || node.operator === '+');

function power(base: Fraction, exponent: Fraction): Fraction {
  if (exponent.d !== 1n) throw new InputError('an exponent must be a whole number, for the result to be exact');
  checkDigits(digitsOf(base) * Number(exponent.n));
  return base.pow(exponent);
}

const digitsOf = ({ n, d }: Fraction) => ((n > d ? n : d).toString(2).length - 1) * Math.log10(2);

function checkDigits(digits: number): void {
  if (!(digits <= mostDigits)) throw new InputError(`the result would have over ${mostDigits} digits`);
}

/** An integer or a finite decimal as it is; any other value as a fraction, with its first decimals. */
function written({ s, n, d }: Fraction): string {
  const sign = s < 0n && n ? '-' : '';
  const finitePlaces = d.toString(2).length;
  const finite = 10n ** BigInt(finitePlaces) % d === 0n;
  const places = finite ? finitePlaces : 20 + Math.max(0, String(d).length - String(n).length);
  const digits = String((n * 10n ** BigInt(places)) / d).padStart(places + 1, '0');
  const decimal = `${sign}${digits.slice(0, -places)}.${digits.slice(-places)}`;
  return finite ? decimal.replace(/\.?0*$/, '') : `${sign}${n}/${d} = ${decimal}…`;
}
