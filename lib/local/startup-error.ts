/** A reason not to start that the person at the terminal can fix. Its message is all that they need to see. */
export class StartupError extends Error {}
