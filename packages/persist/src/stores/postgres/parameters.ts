// The connection parameters of libpq 18. Each is honoured or refused: one that was passed over could weaken the
// connection, or lead to another database.
import { readUrl } from "./url.js";

interface Rule {
  /** The environment variable that stands in when the URL does not have the parameter. */
  readonly variable?: string;
  /** Says what is wrong with a value. It never repeats the value, in which a mistyped URL can leave the password. */
  readonly check?: (value: string) => string | undefined;
}

const free = (variable?: string): Rule => ({ variable });

const matching = (pattern: RegExp, problem: string, variable?: string): Rule => ({
  variable,
  check: (value) => (value === "" || pattern.test(value) ? undefined : problem),
});

const oneOf = (values: readonly string[], variable?: string, hint = ""): Rule => ({
  variable,
  check: (value) => (values.includes(value) ? undefined : `must be one of ${values.join(", ")}${hint}`),
});

/** `harmless` are the values that ask for nothing. */
const unsupported = (instead: string, variable?: string, harmless: readonly string[] = []): Rule => ({
  variable,
  check: (value) => (value === "" || harmless.includes(value) ? undefined : `is not supported. ${instead}`),
});

const number = (variable?: string) => matching(/^\d{1,9}$/, "must be a whole number", variable);
const oneHost = (variable: string) => matching(/^[^,]*$/, "must name only one host", variable);
const tlsVersion = (variable: string) => matching(/^TLSv1(\.[123])?$/i, "must be from TLSv1 to TLSv1.3", variable);

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const SESSION_KINDS = ["any", "read-write", "read-only", "primary", "standby", "prefer-standby"];
const NO_SERVICES = "Put the service's parameters in the URL";
const NO_SUCH_LOGIN = "Log in with a password or a certificate";
const FIXED_PROBES = "Remove it: a connection that stops answering is given up after 30 seconds";

const RULES = {
  host: oneHost("PGHOST"),
  hostaddr: oneHost("PGHOSTADDR"),
  port: number("PGPORT"),
  dbname: free("PGDATABASE"),
  options: free("PGOPTIONS"),
  application_name: free("PGAPPNAME"),
  fallback_application_name: free(),
  target_session_attrs: oneOf(SESSION_KINDS, "PGTARGETSESSIONATTRS"),
  service: unsupported(NO_SERVICES, "PGSERVICE"),
  servicefile: unsupported(NO_SERVICES),
  replication: unsupported("Remove it", undefined, ["false", "off", "no", "0"]),
  min_protocol_version: unsupported("The driver speaks version 3.0", "PGMINPROTOCOLVERSION", ["3.0"]),

  connect_timeout: number("PGCONNECT_TIMEOUT"),
  keepalives: number(),
  keepalives_idle: number(),
  keepalives_interval: unsupported(FIXED_PROBES, undefined, ["0"]),
  keepalives_count: unsupported(FIXED_PROBES, undefined, ["0"]),
  tcp_user_timeout: unsupported(FIXED_PROBES, undefined, ["0"]),

  user: free("PGUSER"),
  password: free("PGPASSWORD"),
  // The driver reads the password file, and takes its path from the environment alone.
  passfile: unsupported("Set PGPASSFILE"),
  channel_binding: oneOf(["disable", "prefer", "require"], "PGCHANNELBINDING"),
  require_auth: free("PGREQUIREAUTH"),
  requirepeer: unsupported("Node cannot tell who owns a socket's other end", "PGREQUIREPEER"),
  gssencmode: unsupported("Use sslmode", "PGGSSENCMODE", ["disable", "prefer"]),
  gssdelegation: unsupported(NO_SUCH_LOGIN, undefined, ["0"]),
  gsslib: unsupported(NO_SUCH_LOGIN),
  krbsrvname: unsupported(NO_SUCH_LOGIN, undefined, ["postgres"]),
  scram_client_key: unsupported(NO_SUCH_LOGIN),
  scram_server_key: unsupported(NO_SUCH_LOGIN),
  oauth_issuer: unsupported(NO_SUCH_LOGIN),
  oauth_client_id: unsupported(NO_SUCH_LOGIN),
  oauth_client_secret: unsupported(NO_SUCH_LOGIN),
  oauth_scope: unsupported(NO_SUCH_LOGIN),

  sslmode: oneOf(SSL_MODES, "PGSSLMODE", ". Use require instead of no-verify"),
  sslnegotiation: oneOf(["postgres", "direct"], "PGSSLNEGOTIATION"),
  sslrootcert: free("PGSSLROOTCERT"),
  sslcrl: free("PGSSLCRL"),
  sslcert: free("PGSSLCERT"),
  sslkey: free("PGSSLKEY"),
  sslpassword: free(),
  ssl_min_protocol_version: tlsVersion("PGSSLMINPROTOCOLVERSION"),
  ssl_max_protocol_version: tlsVersion("PGSSLMAXPROTOCOLVERSION"),
  sslcertmode: unsupported("Use allow or disable", "PGSSLCERTMODE", ["allow", "disable"]),
  sslcrldir: unsupported("Put the lists in one file, and name it in sslcrl", "PGSSLCRLDIR"),
  sslsni: unsupported("The host's name is always sent", "PGSSLSNI", ["1"]),
  sslcompression: unsupported("Remove it", undefined, ["0"]),
  sslkeylogfile: unsupported("Remove it"),

  // These leave nothing to do. There is one host, the store holds bytes, and no version is older than the driver's.
  load_balance_hosts: oneOf(["disable", "random"]),
  client_encoding: free(),
  max_protocol_version: oneOf(["3.0", "3.2", "latest"]),

  // The driver's own.
  statement_timeout: number(),
  lock_timeout: number(),
  idle_in_transaction_session_timeout: number(),
  query_timeout: number(),
  uselibpqcompat: free(),

  // Cloud providers add these for Prisma's pool and for their own statistics.
  pgbouncer: free(),
  connection_limit: free(),
  pool_timeout: free(),
  supa: free(),
  schema: unsupported("Use options=-c%20search_path%3D<schema>"),
} satisfies Record<string, Rule>;

type Name = keyof typeof RULES;

/** Those that have a value. None is empty. */
export type Parameters = { readonly [name in Name]?: string };

/** Other spellings of sslmode. The driver's `ssl` keeps its meaning, so that a URL which relies on it is not weakened. */
const MODE_OF = new Map([
  ["ssl=true", "verify-full"],
  ["ssl=1", "verify-full"],
  ["ssl=no-verify", "require"],
  ["ssl=false", "disable"],
  ["ssl=0", "disable"],
  ["requiressl=1", "require"],
  ["requiressl=0", "prefer"],
]);

/** What the URL says, and the environment where it is silent. Throws on whatever cannot be honoured. */
export function parametersOf(url: string): Parameters {
  const given = givenIn(url);
  const parameters: { [name in Name]?: string } = {};
  for (const [name, { variable, check }] of Object.entries(RULES) as [Name, Rule][]) {
    const value = given.get(name) ?? ((variable && process.env[variable]) || undefined);
    if (value === undefined) continue;
    // The protocol ends a value at a zero byte, and would take what follows for other parameters.
    const problem = value.includes("\0") ? "must not hold %00" : check?.(value);
    if (problem !== undefined) throw new Error(`${given.has(name) ? name : variable} ${problem}`);
    if (value !== "") parameters[name] = value;
  }
  if (process.env.PGREQUIRESSL?.startsWith("1")) parameters.sslmode ??= "require";
  return parameters;
}

function givenIn(url: string): Map<string, string> {
  const given = new Map<string, string>();
  let impliedMode: string | undefined;
  let previous = "";
  for (const [name, value] of readUrl(url)) {
    if (name === "ssl" || name === "requiressl") impliedMode = MODE_OF.get(`${name}=${value}`) ?? "";
    else if (Object.hasOwn(RULES, name)) given.set(name, value);
    // A password with a stray "&" or "?" ends in what looks like a parameter.
    else if (previous.endsWith("password") || !/^[\w-]+$/.test(name))
      throw new Error("The URL has an unknown parameter. Write & and ? in a password as %26 and %3F");
    else throw new Error(`The URL has the unknown parameter ${name}`);
    previous = name;
  }
  if (impliedMode !== undefined && !given.has("sslmode")) given.set("sslmode", impliedMode);
  return given;
}
