// ioredis's class and types, under names that all its versions from 5.0 have.
import ioredis from "ioredis";

import type exported = require("ioredis");

export const RealRedis = ioredis as unknown as typeof exported.default;
export type RealRedis = exported.default;

type ClusterArguments = ConstructorParameters<typeof exported.Cluster>;
export type ClusterNode = ClusterArguments[0][number];
export type RealClusterOptions = NonNullable<ClusterArguments[1]>;
