import type { Value } from "./values.js";

type Names<Words extends string> = Words extends `${infer First} ${infer Rest}` ? First | Names<Rest> : Words;
type Each<Words extends string, Type> = Record<Names<Words>, Type>;

/** The commands whose reply has one shape, whatever their options. */
type KnownReplies<Text> = Each<
  "MSET SETEX PSETEX HMSET LSET LTRIM RENAME SELECT SWAPDB FLUSHDB FLUSHALL WATCH UNWATCH",
  "OK"
> &
  Each<"DEL UNLINK EXISTS TOUCH DBSIZE COPY MOVE RENAMENX EXPIRE PEXPIRE EXPIREAT PEXPIREAT PERSIST", number> &
  Each<
    "SETNX MSETNX APPEND STRLEN SETRANGE SETBIT GETBIT BITCOUNT PFADD PUBLISH HSET HSETNX HDEL HLEN HEXISTS",
    number
  > &
  Each<
    "LPUSH RPUSH LPUSHX RPUSHX LLEN LREM LINSERT SADD SREM SCARD SISMEMBER SMOVE ZREM ZCARD ZCOUNT XLEN XDEL XACK",
    number
  > &
  Each<"INCR DECR INCRBY DECRBY HINCRBY TTL PTTL EXPIRETIME PEXPIRETIME", number | bigint> &
  Each<
    "GET GETDEL GETEX GETSET HGET LINDEX LMOVE BLMOVE RPOPLPUSH BRPOPLPUSH RANDOMKEY XADD DUMP DIGEST",
    Text | null
  > &
  Each<"ECHO GETRANGE INCRBYFLOAT HINCRBYFLOAT INFO", Text> &
  Each<"KEYS HKEYS HVALS LRANGE SMEMBERS SINTER SUNION SDIFF", Text[]> &
  Each<"MGET HMGET HGETEX HGETDEL", (Text | null)[]> &
  Each<"HEXPIRE HPEXPIRE HEXPIREAT HPEXPIREAT HPERSIST HTTL HPTTL HEXPIRETIME HPEXPIRETIME", number[]> &
  Each<"XDELEX XACKDEL", number[]> &
  Each<"HSETEX MSETEX DELEX DELIFEQ XNACK", number> &
  Each<"LPOP RPOP SPOP SRANDMEMBER", Text | Text[] | null> &
  Each<"SCAN HSCAN SSCAN ZSCAN", [cursor: Text, items: Text[]]> &
  Each<"BLPOP BRPOP", [key: Text, element: Text] | null> &
  Each<"BZPOPMIN BZPOPMAX", [key: Text, member: Text, score: number] | null> &
  Each<"ZRANGE ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE", Text[] | [member: Text, score: number][]> &
  Each<"XRANGE XREVRANGE", [id: Text, fields: Text[]][] | null> &
  Each<"ZADD ZSCORE", number | null> & {
    SET: "OK" | Text | null;
    TYPE: "none" | "string" | "list" | "set" | "zset" | "hash" | "stream" | "ReJSON-RL";
    HGETALL: Map<Text, Text>;
    ZINCRBY: number;
  };

/** The type of a command's reply: narrow for the common commands, and `Value` for the rest. */
export type ReplyOf<Name extends string, Text = string> =
  Uppercase<Name> extends keyof KnownReplies<Text> ? KnownReplies<Text>[Uppercase<Name>] : Value<Text>;
