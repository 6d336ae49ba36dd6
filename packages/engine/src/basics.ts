// What the server's other threads need of the engine. Unlike `internal`, it loads no command.

export { engineShareBytes, machineMemoryBytes, shareHeapFlags } from "./memory/machine.js";
export { InvalidSetting } from "./settings/kinds.js";
export { describeSetting, findSetting, SETTING_NAMES, Settings, settingText } from "./settings/settings.js";
export type { SettingName, SettingValues } from "./settings/table.js";
export { fromByteString, STRING_BYTES_MAX, toByteString } from "./text/bytes.js";
export { matchesGlob } from "./text/glob.js";
export { quoteWord, splitWords } from "./text/words.js";
export { ONELANE_VERSION } from "./version.js";
