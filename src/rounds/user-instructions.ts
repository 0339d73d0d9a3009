/** The user's own instruction files are sent only by a switch that the user threw, so their keys are told apart. */
import { targetsOf, type Choice } from '../request/choices';

export const userInstructionsKey = (path: string): string => `user-instructions/${path}`;

/** The keys of those that a choice switches, on or off. */
export const userInstructionsSwitchedBy = (choice: Choice): string[] =>
  choice.kind === 'switch' ? targetsOf(choice).filter((key) => key.startsWith(userInstructionsKey(''))) : [];
