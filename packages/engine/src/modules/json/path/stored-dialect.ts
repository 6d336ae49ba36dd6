// The dialect of release 0.2.0, which logged each write with the client's own path. Its logs replay correctly only if
// those paths keep their meaning. Later releases log the places found, which read the same in any dialect.
import { callsOf, type Dialect, onSingles } from "./dialect.js";
import { unescapeQuotes } from "./escapes.js";
import {
  isEqual,
  isIn,
  isSubset,
  LIST_FUNCTIONS,
  matching,
  type Operation,
  ORDERINGS,
  SIZE_TESTS,
  sharesAny,
  VALUE_FUNCTIONS,
} from "./operations.js";

const SEARCH = matching({ syntax: "re2", isWhole: false });

const COMPARISONS: Readonly<Record<string, Operation>> = {
  ...ORDERINGS,
  ...SIZE_TESTS,
  "==": isEqual,
  "!=": (effort, a, b) => !isEqual(effort, a, b),
  "=~": SEARCH,
  in: isIn,
  nin: (effort, item, list) => !isIn(effort, item, list),
  subsetof: isSubset,
  anyof: sharesAny,
  noneof: (effort, a, b) => Array.isArray(a) && Array.isArray(b) && !sharesAny(effort, a, b),
};

export const STORED: Dialect = {
  unescape: unescapeQuotes,
  clampsIndexes: false,
  comparisons: callsOf([onSingles, COMPARISONS]),
  functions: callsOf([
    onSingles,
    { ...VALUE_FUNCTIONS, ...LIST_FUNCTIONS, search: SEARCH, match: matching({ syntax: "re2", isWhole: true }) },
  ]),
  mayCall: () => true,
  truth: onSingles((_effort, value) => value === true),
};
