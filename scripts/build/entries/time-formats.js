export { utcFormat, utcParse } from "d3-time-format";
