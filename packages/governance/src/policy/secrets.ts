/** The usual names of files that hold credentials, except templates that are meant to be committed. */
export const SECRET_FILES = [
  "**/.env",
  ".env[._-]*",
  "*.env",
  "*.env.{local,dev,development,test,staging,prod,production}",
  ".envrc*",
  "**/{.dev.vars,.netrc,.pgpass,.pypirc,.git-credentials,.htpasswd,.aws/credentials}",
  "*.{pem,key,p8,p12,pfx,ppk,jks,keystore}",
  "id_{rsa,dsa,ecdsa,ed25519}*",
  "{credentials,secrets,client_secret*,service-account*}.json",
  "!.env*{example,sample,template,tmpl,tpl,dist,defaults,schema,.ts,.js,.md}",
  "!*{example,sample,template}.env",
  "!id_*.pub",
];

/** The shorter list that an earlier `init` wrote. A policy that still has it promises to cover every secret file. */
const LEGACY_SECRET_FILES = [".env", "**/.env", "**/.env.local", "*.pem", "*.key", "**/id_rsa*", "**/id_ed25519*"];

export const withAllSecretFiles = (denied: string[]): string[] =>
  LEGACY_SECRET_FILES.every((glob) => denied.includes(glob))
    ? [...SECRET_FILES, ...denied.filter((glob) => !LEGACY_SECRET_FILES.includes(glob))]
    : denied;
