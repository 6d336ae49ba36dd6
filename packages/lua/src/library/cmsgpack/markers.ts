/** MessagePack's first bytes. The sized kinds of one family follow each other, each twice as wide as the last. */
export enum Marker {
  FixMap = 0x80,
  FixArray = 0x90,
  FixString = 0xa0,
  Nil = 0xc0,
  False = 0xc2,
  True = 0xc3,
  Float32 = 0xca,
  Float64 = 0xcb,
  Uint8 = 0xcc,
  Int8 = 0xd0,
  Int64 = 0xd3,
  String8 = 0xd9,
  Array16 = 0xdc,
  Map16 = 0xde,
  NegativeFixInt = 0xe0,
}
