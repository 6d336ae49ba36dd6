// The `onelane` binary.

import { ONELANE_VERSION } from "@onelane/engine/basics";
import { readFlags } from "../config/flags.js";
import { isOperatorError } from "../operator-error.js";
import { helpText } from "./help.js";
import { serve } from "./serve.js";

const argv = process.argv.slice(2);
try {
  if (argv[0] === "--help" || argv[0] === "-h") console.log(helpText());
  else if (argv[0] === "--version" || argv[0] === "-v") console.log(`Onelane ${ONELANE_VERSION}`);
  else process.exit(await serve(readFlags(argv)));
} catch (error) {
  if (!isOperatorError(error)) throw error;
  console.error(`onelane: ${error.message}`);
  process.exitCode = 1;
}
