import { isPlaceholder, isWordy } from "./looks.ts";
import { type Rule, rule } from "./rules.ts";

const isGiven = (text: string): boolean => text.length >= 3 && !isPlaceholder(text) && !/^--?[a-z-]+$/.test(text);

/** A word of a shell command, without its quotes. `prefix` is a part of it that is no secret. */
const word = (prefix = ""): string =>
  String.raw`(?:'${prefix}((?:'\\''|'"'"'|[^'\r\n]){1,256})'(?!\w)|"${prefix}((?:\\.|[^"\\\r\n]){1,256})"(?!\w)|(?!""|'')${prefix}((?:(?!["'\x60][,;)\]}]{0,4}(?:\s|$)|",")[^ \t\r\n]){3,256}))`;
/** Other arguments of the same command, which may go on after a backslash. */
const ARGUMENTS = String.raw`(?: (?:(?! [|&]|; |"[,:\]}])[^\n]|(?<=\\\r?)\n){0,300}?)??[ \t]`;
const USER = String.raw`[\w.@\\/$-]{0,128}`;

const password = (starts: string, rest: string): Rule => rule("password", starts, rest, isGiven);

/** The value of a command's option. `prefix` is a part of it that is no secret. */
const option = (commands: string, flag: string, prefix?: string): Rule =>
  password(commands, ARGUMENTS + flag + word(prefix));

export const COMMANDS = [
  option("curl|curl.exe", "(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])", `${USER}:`),
  option("http|https", "(?:-a|--auth)[ =]", `${USER}:`),
  password("mysql|mariadb", String.raw`[\w-]{0,8}${ARGUMENTS}-p${word()}`),
  option("7z a|7z e|7z x", "-p"),
  password(
    " login",
    String.raw`(?<=\b(?:docker|podman|buildah|skopeo|nerdctl|oras|auth|registry|az|acr|oc|cf) login)${ARGUMENTS}-p[ =]?${word()}`,
  ),
  option("mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|twine upload", "-p "),
  password("sshpass -p", ` ?${word()}`),
  option("redis-cli|valkey-cli", "-a "),
  option("sqlcmd|mosquitto_pub|mosquitto_sub|zip", "-P ?"),
  option("ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami|ldappasswd", "-w ?"),
  option("smbclient|rpcclient", "-U ?", `${USER}%`),
  option("openssl", "(?:-k |-pass(?:in|out|word)? pass:)"),
  password("htpasswd -", String.raw`[a-zA-Z]{0,5}b[a-zA-Z]{0,5} (?:\S{1,200} ){1,2}${word()}(?=\r?\n|$| [|;&>])`),
  password("echo -n |echo ", String.raw`${word()} ?\|(?=[^\n|]{0,200}(?:--password-stdin|sudo -S|--with-token))`),
  password("echo ", String.raw`${word(`${USER}:`)} ?\| ?(?:sudo )?chpasswd`),
  password("sqlplus |sqlplus -s |jdbc:oracle:thin:", String.raw`\w{1,64}/(\S{3,256})@`),
  password("IDENTIFIED ", String.raw`(?:WITH \w{1,32} )?BY (?:'([^'\n]{3,256})'|"([^"\n]{3,256})"|(\w{3,256})(?=;))`),
  password("identified ", String.raw`(?:with \w{1,32} )?by '([^'\n]{3,256})' ?(?:;|$|\n|with )`),
  password(
    "password '",
    String.raw`(?<=(?:USER|ROLE|user|role) \S{1,64} (?:\w{4,12} ){0,4}password ')([^'\n]{3,256})'`,
  ),
];

/** A password may hold any sign, so it runs to the last `@` that is not plainly past a host or a string's end. */
const URL_PASSWORD = String.raw`(?:(?!://|["'][,:>] ?["'<]|@[a-z][a-z\d.-]+(?::\d+)?(?:/|\?\w+=))[^ \t\r\n]){1,512}`;

/** In `http://host:8080/@scope` and `file://C:/users/@me`, what follows the colon is a port or a path. */
function isUrlPassword(text: string, lead: string): boolean {
  if (isPlaceholder(text) || text === "x-oauth-basic") return false;
  if (/^\d{2,5}[/?#"'`]/.test(text) && /(?:http|ws)s?:\/\/[^/]*$/.test(lead)) return false;
  return !(/^(?:\d{2,5}|port|\.?)[/\\][\w./\\%?=&-]*$/.test(text) && isWordy(text.replace(/^\d+/, "")));
}

/** The space between two fields of `.netrc`, with what a diff or `grep` puts before a line. */
const NETRC_GAP = String.raw`\s{1,64}(?:\S{0,200}[:+-][ \t]{0,64})?`;

export const ADDRESSES_AND_FILES = [
  rule("url-password", "://", String.raw`[^\s/:"'[]{0,256}:(${URL_PASSWORD})@(?=[\w[$%{</])`, isUrlPassword),
  rule("url-password", "://", "([A-Za-z0-9]{24,256})(?::(?:x-oauth-basic)?)?@"),
  rule("url-signature", "sig=|X-Amz-Signature=|X-Goog-Signature=", String.raw`(?<=[?&;][\w-]+=)([\w%+/=-]{16,1024})`),
  // Go's address of a database, found from its end.
  rule(
    "url-password",
    "@tcp(|@tcp6(|@unix(|@cloudsql(",
    String.raw`(?<=(?:^|[\s"'\x60=(])[\w.-]{1,64}:(?!//)(\S{1,256})@\w+\()`,
    isGiven,
  ),
  // `.netrc`, in one line or several.
  password(
    "password |password\t",
    String.raw`(?<=(?:machine[ \t]{1,64}[\w.:-]{1,128}|(?:machine \S{1,128}|default)${NETRC_GAP}login[ \t]{1,64}\S{1,128})${NETRC_GAP}password.)[ \t]{0,64}${word()}(?=[ \t\r]{0,64}(?:\n|$)| (?:login|account|machine|port) |["'])`,
  ),
  // `.pgpass`, found from the ports that PostgreSQL and its poolers use.
  password(
    ":*:|:54|:55|:64|:65|:15|:25|:26",
    String.raw`(?:(?<=\d)\d{2,3}:|(?<=:))(?<=(?:^|[\s"']|\d:|pgpass:)[\w./*+-]{1,200}:[\d*]+:)(?<!\.(?:[cm]?[jt]sx?|py|go|rs|rb|c|h|java|log|txt|md|json|ya?ml):\d+:)(?:\*|[A-Za-z_][\w-]{0,62}):(?:\*|[A-Za-z_][\w.@-]{0,127}):(?![0-9a-f]{0,4}:[0-9a-f]{0,4}:)([^ \t\r\n]{3,256})(?=\r?\n|$)`,
  ),
  // The text form of an SSM parameter.
  rule("secret", "\tSecureString\t", String.raw`([^\t\r\n]{3,8192})`),
];
