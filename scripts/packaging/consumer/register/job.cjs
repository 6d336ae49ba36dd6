const Redis = require("ioredis");

module.exports = ({ data }) => new Redis(data.url).incr("n");
