import { invalidOption } from "./coded-error.js";
import { SETTINGS } from "./settings/table.js";

/** For each option, the name of its type, or the values that it may have. */
export type OptionTypes<Options> = Readonly<Record<keyof Options, string | readonly string[]>>;

function typeName(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** Checks options at run time, since a mistake in plain JavaScript would go unseen or fail far from its cause. */
export function checkOptions<Options extends object>(options: Options, types: OptionTypes<Options>): void {
  if (typeName(options) !== "object") throw invalidOption(`The options must be an object, not ${typeName(options)}`);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) {
      const isSetting = "settings" in types && Object.hasOwn(SETTINGS, name);
      const hint = isSetting ? "Give it in 'settings'" : `The options are: ${Object.keys(types).join(", ")}`;
      throw invalidOption(`Unknown option '${name}'. ${hint}`);
    }
    const type = types[name as keyof Options];
    if (value === undefined || (typeof type === "string" ? typeName(value) === type : type.includes(value))) continue;
    const wanted = typeof type === "string" ? `of type ${type}, not ${typeName(value)}` : `one of: ${type.join(", ")}`;
    throw invalidOption(`The option '${name}' must be ${wanted}`);
  }
}
