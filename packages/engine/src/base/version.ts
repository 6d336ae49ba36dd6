export const ONELANE_VERSION = "0.3.0";

/** The release whose behaviour Onelane matches. Client libraries choose their features by it. */
export const REDIS_VERSION = "8.8.0";
