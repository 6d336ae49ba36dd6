export const STRING_WORDS = {};

export const STRINGS_ALWAYS = [];

export const STRINGS_BEFORE_8_8 = [];
