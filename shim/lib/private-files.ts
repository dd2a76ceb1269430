import { basename, dirname, join, relative, sep } from "node:path";
import { MiB } from "../../shared/limits.ts";
import { readText, statOf, tryOr } from "./files.ts";

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"));

const PRIVATE_NAME = anyOf(
  /^\.(?:env|envrc|flaskenv|dev\.vars)(?![a-z])|\.env$/,
  /^[._]netrc$|^\.(?:authinfo|git-credentials|gitcookies|pypirc|dockercfg|htpasswd|vault-token|terraformrc)$/,
  /^\.(?:pgpass|my\.cnf|mylogin\.cnf|s3cfg|boto|databrickscfg|credentials\.json|vault[_-]pass(?:word)?(?:\.txt)?)$/,
  /^(?:pgpass\.conf|credentials\.tfrc\.json|application_default_credentials\.json|kubeconfig)$/,
  /^\.(?:ssh|aws|azure|kube|gnupg|password-store)$/,
  /^client_secrets?(?:_[\w.-]+)?\.json$/,
  // What was typed at a prompt, and the history and remotes of other version control than git.
  /^\.\w+_history$|^\.(?:hg|svn)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?$/,
  /\.(?:tfstate|kubeconfig|p12|pfx|jks|jceks|keystore|keychain(?:-db)?|kdbx|keytab|ppk)$/,
);
/** These names are private only in their tool's folder. */
const PRIVATE_IN_FOLDER = anyOf(
  /^\.docker\/config\.json$|^\.(?:cargo|gem)\/credentials(?:\.toml)?$|^\.m2\/settings(?:-security)?\.xml$/,
  /^\.config\/(?:gcloud|rclone)$|^gh\/hosts\.yml$|^\.(?:codex|composer)\/auth\.json$|^\.sluice\/login\.json$/,
  /^\.claude\/settings\.local\.json$|^\.gemini\/oauth_creds\.json$/,
);
/** These are ordinary settings too, unless one has a token that is not a variable's name. */
const MAY_HOLD_TOKEN = /^\.(?:npmrc|yarnrc(?:\.yml)?)$/;
const TOKEN = /(?:_auth(?:Token)?|_password|npmAuth(?:Token|Ident))["']?[ \t=:]+["']?[^\s"'$=:]/i;

/** Every pattern above needs one of these, which the folders in a tree of skills seldom have. */
const MAY_BE_PRIVATE = /[._]|kubeconfig/iu;

const TEMPLATE = /\.(?:example|sample|template)$/;
const BACKUP_ENDING =
  /(?:[~#]|\.~\d+~|[._-](?:bak|backup|old|orig|save|tmp|sw[a-p])|\.\d+|(?: -)? copy(?: \d+)?| \(\d+\))$/;

/** A name in lower case, and those that it may be an editor's or a file manager's copy of. */
function originalsOf(name: string): string[] {
  const original = name.replace(/^#/, "").replace(BACKUP_ENDING, "");
  if (original === name) return [name];
  // Vim hides its swap file behind a dot.
  return [name, ...originalsOf(original), ...(/^\..*\.sw[a-p]$/.test(name) ? [original.slice(1)] : [])];
}

function holdsToken(path: string): boolean {
  const stats = statOf(path);
  return !!stats?.isFile() && (stats.size > MiB || TOKEN.test(tryOr(() => readText(path), "")));
}

/** Whether a file or folder is private in itself, whatever lies above its own folder. */
export function isPrivate(path: string, name = basename(path), folderName = basename(dirname(path))): boolean {
  if (!MAY_BE_PRIVATE.test(name) && !MAY_BE_PRIVATE.test(folderName)) return false;
  const lower = name.toLowerCase();
  if (TEMPLATE.test(lower)) return false;
  const folder = folderName.toLowerCase();
  return originalsOf(lower).some(
    (one) =>
      PRIVATE_NAME.test(one) ||
      PRIVATE_IN_FOLDER.test(`${folder}/${one}`) ||
      (MAY_HOLD_TOKEN.test(one) && holdsToken(path)),
  );
}

/** Whether the way from `top` to `path` passes through something private. Git keeps its remotes' passwords in `.git`. */
export function isPrivateBelow(top: string, path: string): boolean {
  const names = relative(top, path).split(sep).filter(Boolean);
  return names.some((name, at) => name.toLowerCase() === ".git" || isPrivate(join(top, ...names.slice(0, at + 1))));
}
