import { argumentError, checkString } from "../../runtime/arguments.js";
import { currentRun, spend } from "../../runtime/budget.js";
import { LuaTable } from "../../runtime/table.js";
import type { LuaValue } from "../../runtime/values.js";
import { decodeJson } from "./decode.js";
import { encodeJson } from "./encode.js";
import { defaultSettings, JSON_NULL, type Settings, settingFunctions } from "./settings.js";

const STEPS_PER_INSTANCE = 200;

function onlyArgument(args: LuaValue[]): LuaValue {
  if (args.length !== 1) throw argumentError(1, "expected 1 argument");
  return args[0];
}

function createInstance(settings: () => Settings): LuaTable {
  return LuaTable.fromRecord({
    encode: (...args) => encodeJson(onlyArgument(args), settings()),
    decode: (...args) => decodeJson(checkString(onlyArgument(args), 1), settings()),
    ...settingFunctions(settings),
    new: createPrivateInstance,
    null: JSON_NULL,
    _NAME: "cjson",
    _VERSION: "2.1.0",
  });
}

function createPrivateInstance(): LuaTable {
  spend(STEPS_PER_INSTANCE);
  const settings = defaultSettings();
  return createInstance(() => settings);
}

let shared = { runId: -1, settings: defaultSettings() };

/** Every run starts with the default settings. */
export const cjson = createInstance(() => {
  if (shared.runId !== currentRun.id) shared = { runId: currentRun.id, settings: defaultSettings() };
  return shared.settings;
});
