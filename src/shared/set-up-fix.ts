/** The button beside a failure that a change to the model's set-up can mend. */
export const setUpFix = ({ needsSetUp }: { needsSetUp?: boolean }) =>
  needsSetUp ? ({ label: 'Set Up Model', action: 'setUpModel' } as const) : undefined;
