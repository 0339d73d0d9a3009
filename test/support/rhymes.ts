import { chatWith } from './session';

const rhymes = [
  [
    'Lily loves the rhyme about the cat and the fiddle. Can you say it?',
    'Hey diddle diddle, the cat and the fiddle, the cow jumped over the moon. The little dog laughed to see such sport, and the dish ran away with the spoon.',
  ],
  [
    'Oscar wants the one about the egg on a wall.',
    'Humpty Dumpty sat on a wall, Humpty Dumpty had a great fall. All the horses and all the men could not put him together again.',
  ],
  [
    'Mia sings about a star at bedtime.',
    'Twinkle, twinkle, little star, how I wonder what you are, up above the world so high, like a diamond in the sky.',
  ],
  [
    'Noah asks for the black sheep.',
    'Baa, baa, black sheep, have you any wool? Yes sir, yes sir, three bags full: one for the master and one for the dame.',
  ],
  [
    'Ava likes the spider in the rain.',
    'Incy wincy spider climbed up the water spout. Down came the rain and washed the spider out, and then the sun dried up all the rain.',
  ],
  [
    'Finn wants the mouse and the clock.',
    'Hickory dickory dock, the mouse ran up the clock. The clock struck one, the mouse ran down, hickory dickory dock.',
  ],
];
const advice =
  ' Sing it slowly at first, with a gesture for each line, and leave the last word out so that a small child can supply it. Most children join in by the third time, and after a week they will correct you when you get it wrong.';

export const exchanges = rhymes.map(([question, answer]) => [question, answer + advice]);
export const lastQuestion = 'Which child loves the rhyme with the cat?';

/** Six exchanges with tools off, and then a question that is held for passing a budget of 600 tokens. */
export async function rhymesChat(preferences = {}) {
  const chat = await chatWith({ hold: 'never', script: exchanges.map(([, text]) => ({ text, billed: 0 })) });
  await chat.session.choose({ kind: 'switch', target: 'layer:tools', on: false });
  for (const [question] of exchanges) await chat.ask(question);
  Object.assign(chat.preferences, { workingLimit: 600 }, preferences);
  return { ...chat, ended: chat.ask(lastQuestion) };
}
